about: A SYNC_MASTER's slave freezes. Sends say FLUSH_SLAVE_TIMEOUT after 3 s, and yet each is stored and delivered.
cluster:
  rocketmq: 4.9
  replicas: 2
  config: {brokerRole: SYNC_MASTER}
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 1/s, messages: 6, client: {sendMsgTimeout: 10000}}
consumers:
  billing: {topic: orders}
duration: 15s
steps:
  # The shop is back in time for its last message alone.
  - {at: 0s, stop: shop-0, for: 5s}
  - {at: 3s, pause: broker-a.slave}
require: [no-loss, no-duplicates, replicas-agree, progress]
expect:
  acked: "=0"
  consumed: "=1"
  probe.replication.slave-timed-out: "=1"
