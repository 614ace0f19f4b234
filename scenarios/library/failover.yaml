about: A master is killed, its slave is elected, and the old master comes back as a slave.
cluster:
  controllers: 3
  replicas: 2
  config:
    allAckInSyncStateSet: true
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 20/s}
consumers:
  billing: {topic: orders, count: 2}
duration: 90s
steps:
  - {at: 20s, kill: broker-a.master, for: 30s}
require: [no-loss]
expect:
  acked: ">2000"
  probe.broker.promoted: ">1.9"
