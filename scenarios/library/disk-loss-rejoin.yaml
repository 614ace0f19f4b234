about: A master loses its disk, rejoins empty, copies the whole log, and is later elected again.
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
  billing: {topic: orders, count: 1}
duration: 2m
steps:
  - {at: 0s, stop: billing-0}
  - {at: 20s, wipe-disk: broker-a-0, for: 20s}
  - {at: 80s, kill: broker-a-1}
require: [no-loss]
expect:
  acked: ">1000"
  probe.broker.promoted: ">2.9"
