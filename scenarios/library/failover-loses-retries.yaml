about: Retry copies wait for no slave, so those that a cut-off master took are lost under the safest settings.
cluster:
  controllers: 3
  replicas: 2
  config:
    allAckInSyncStateSet: true
    minInSyncReplicas: 2
    flushDiskType: SYNC_FLUSH
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 20/s}
consumers:
  billing: {topic: orders, count: 2, takes: 500ms, fails: 30%}
duration: 90s
steps:
  - {at: 20s, partition: [[broker-a-0], [broker-a-1, controller-0, controller-1, controller-2]], for: 40s}
expect:
  excused.unawaited-copy: ">0"
