about: After random faults only a quorum is healed, and the cluster must work with the rest still broken.
cluster:
  controllers: 3
  replicas: 3
  config:
    allAckInSyncStateSet: true
    minInSyncReplicas: 2
    flushDiskType: SYNC_FLUSH
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 5/s}
consumers:
  billing: {topic: orders, count: 2}
duration: 2m
chaos: all
final-heal: quorum
expect:
  acked: ">500"
  faults: ">4"
