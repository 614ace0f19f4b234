about: A group works off its backlog on the slave. The master returns with its old offsets, and those messages come again.
cluster: {rocketmq: 4.9, replicas: 2}
topics:
  orders: {queues: 1}
producers:
  shop: {topic: orders, rate: 5/s, messages: 100}
consumers:
  billing: {topic: orders}
duration: 100s
steps:
  - {at: 10.1s, stop: billing-0}
  - {at: 35s, stop: broker-a.master, for: 30s}
  - {at: 40s, start: billing-0, for: 15s}
  - {at: 90s, start: billing-0}
require: [no-loss, progress]
expect:
  duplicated: [">48", "<52"]
  excused.unsynced-offsets: ">48"
