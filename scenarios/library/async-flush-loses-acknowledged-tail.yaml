about: Under ASYNC_FLUSH a kill loses nothing, but a power loss takes the last acknowledged messages, and only those.
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, rate: 20/s}
consumers:
  billing: {topic: orders}
duration: 30s
steps:
  - {at: 0s, stop: billing-0}
  - {at: 9s, kill: broker-a-0, for: 1s}
  - {at: 22s, power-loss: broker-a-0, for: 2s}
require: [no-duplicates, progress]
expect:
  lost: [">5", "<50"]
  excused.unflushed-tail: ">5"
