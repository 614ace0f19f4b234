about: Two groups read 50 messages from the slave. The master returns with its old offsets. The group that had stopped gets the 50 again; the other repairs its offset.
cluster: {rocketmq: 4.9, replicas: 2}
topics:
  orders: {queues: 1}
producers:
  shop: {topic: orders, rate: 5/s, messages: 105}
consumers:
  billing: {topic: orders}
  audit: {topic: orders}
duration: 130s
steps:
  # The shop skips five messages, so that both groups stop at exactly 50 of 100.
  - {at: 10s, stop: shop-0, for: 1s}
  - {at: 10.5s, stop: billing-0}
  - {at: 10.5s, stop: audit-0}
  - {at: 35s, stop: broker-a.master, for: 30s}
  - {at: 40s, start: billing-0, for: 15s}
  - {at: 40s, start: audit-0, for: 75s}
  - {at: 120s, start: billing-0}
  - {at: 120s, start: audit-0}
require: [no-loss, progress]
expect:
  consumed: "=200"
  duplicated: "=50"
  excused.unsynced-offsets: ">49"
