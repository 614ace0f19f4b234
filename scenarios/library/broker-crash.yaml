about: Masters are killed, one between an append and its answer. The page cache survives, so nothing is lost.
cluster:
  nameservers: 2
  groups: 2
  replicas: 2
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 20/s}
consumers:
  billing: {topic: orders, count: 2, from: first}
duration: 60s
steps:
  - {at: 15s, kill: broker-a.master, for: 5s}
  - {at: 35s, when: store.appended, kill: broker-b.master, for: 2s}
require: [no-loss, stable-offsets, delivered-stays]
expect:
  acked: ">2000"
  lost: "=0"
  probe.store.recovered-from-crash: ">1"
