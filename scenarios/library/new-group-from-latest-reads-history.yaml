about: A new group asks to start at the newest message of a young topic. The broker answers zero, so it gets them all.
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 10/s}
consumers:
  latecomer: {topic: orders, from: last}
duration: 30s
steps:
  - {at: 0s, stop: latecomer-0, for: 20s}
require: [no-loss, no-duplicates]
expect:
  consumed: "=300"
