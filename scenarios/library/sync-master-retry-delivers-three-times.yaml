about: A SYNC_MASTER's slave is dead, and the producer retries what is not SEND_OK. Each try is stored, so one send is delivered three times.
cluster:
  rocketmq: 4.9
  replicas: 2
  config: {brokerRole: SYNC_MASTER}
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 1/s, messages: 6, client: {retryAnotherBrokerWhenNotStoreOK: true}}
consumers:
  billing: {topic: orders}
duration: 10s
steps:
  # The shop is back in time for its last message alone.
  - {at: 0s, stop: shop-0, for: 5s}
  - {at: 3s, kill: broker-a.slave}
require: [no-loss, replicas-agree, progress]
expect:
  acked: "=0"
  consumed: "=1"
  duplicated: "=2"
  excused.send-retry: "=2"
