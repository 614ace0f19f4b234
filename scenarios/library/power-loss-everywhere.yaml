about: Every server loses power within moments. The slave had acknowledged what it had yet to flush, comes back first, and is elected without it.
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
  shop: {topic: orders, count: 2, rate: 100/s}
consumers:
  billing: {topic: orders, count: 1}
duration: 60s
steps:
  - {at: 0s, stop: billing-0}
  - {at: 20.02s, power-loss: broker-a.master, for: 35s}
  - {at: 20s, when: store.flushing, power-loss: broker-a.slave, for: 2s}
  - {at: 20.02s, power-loss: namesrv-0, for: 2s}
  - {at: 20.02s, power-loss: controller-0, for: 2s}
  - {at: 20.02s, power-loss: controller-1, for: 2s}
  - {at: 20.02s, power-loss: controller-2, for: 2s}
expect:
  excused.unflushed-replica: ">0"
