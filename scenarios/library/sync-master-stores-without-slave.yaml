about: A SYNC_MASTER's slave starts late. Until then sends say SLAVE_NOT_AVAILABLE, and yet each is stored and delivered.
cluster:
  rocketmq: 4.9
  replicas: 2
  config: {brokerRole: SYNC_MASTER}
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 10/s}
consumers:
  billing: {topic: orders}
duration: 30s
steps:
  - {at: 0s, stop: broker-a.slave, for: 20s}
require: [no-loss, no-duplicates, replicas-agree]
expect:
  acked: [">95", "<101"]
  consumed: "=300"
  probe.replication.slave-not-available: ">199"
