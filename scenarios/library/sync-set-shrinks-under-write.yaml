about: Writes that wait for a cut-off slave are acknowledged with one copy as the set shrinks, and go with the master.
cluster:
  controllers: 3
  replicas: 2
  config:
    allAckInSyncStateSet: true
    minInSyncReplicas: 2
    flushDiskType: SYNC_FLUSH
    enableElectUncleanMaster: true
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 20/s}
consumers:
  billing: {topic: orders, count: 1}
duration: 90s
steps:
  - {at: 0s, stop: billing-0}
  - {at: 15s, partition: [[broker-a-0], [broker-a-1]], for: 40s}
  - {at: 50s, wipe-disk: broker-a-0, for: 20s}
expect:
  excused.set-shrank: ">0"
  excused.unclean-election: "=0"
