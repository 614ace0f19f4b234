about: Each controller and each broker is stopped and started in turn, and nothing is lost.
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
  shop: {topic: orders, count: 2, rate: 20/s}
consumers:
  billing: {topic: orders, count: 2}
duration: 150s
steps:
  - {at: 10s, stop: controller-0, for: 5s}
  - {at: 20s, stop: controller-1, for: 5s}
  - {at: 30s, stop: controller-2, for: 5s}
  - {at: 50s, stop: broker-a-0, for: 10s}
  - {at: 80s, stop: broker-a-1, for: 10s}
  - {at: 110s, stop: broker-a-2, for: 10s}
require: [no-loss]
expect:
  acked: ">2000"
  probe.broker.promoted: ">1.9"
