about: A master under ASYNC_FLUSH loses power while its only consumer is away, and with it acknowledged messages.
cluster:
  nameservers: 2
  groups: 1
  replicas: 2
  config:
    flushDiskType: ASYNC_FLUSH
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 50/s}
consumers:
  billing: {topic: orders, count: 1, from: first}
duration: 60s
steps:
  - {at: 0s, stop: billing-0}
  - {at: 20s, power-loss: broker-a-0, for: 5s}
  - {at: 40s, start: billing-0}
expect:
  acked: ">1000"
  probe.store.recovered-from-crash: ">0"
