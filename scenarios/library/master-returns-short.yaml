about: A master with a damaged log restarts before anyone is elected. It keeps the role, and its slave drops the good copy.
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
duration: 60s
steps:
  - {at: 0s, stop: billing-0}
  - {at: 20s, flip-bit: broker-a.master}
  - {at: 20s, power-loss: broker-a.master, for: 1s}
expect:
  excused.short-master: ">10"
