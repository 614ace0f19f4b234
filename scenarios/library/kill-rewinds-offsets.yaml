about: The broker is killed with 1200 committed and 1000 saved. A consumer that restarts gets 200 messages again, and one that survives gets none.
cluster: {rocketmq: 4.9}
topics:
  orders: {queues: 1}
producers:
  shop: {topic: orders, rate: 200/s, messages: 3400}
consumers:
  restarted: {topic: orders}
  survivor: {topic: orders, client: {persistConsumerOffsetInterval: 1000}}
duration: 40s
steps:
  # The shop sends 1000 messages before the save at 15s, and 200 after it.
  - {at: 5s, stop: shop-0, for: 11s}
  - {at: 18s, stop: restarted-0, for: 7s}
  - {at: 19s, kill: broker-a-0, for: 2s}
require: [no-loss, progress]
expect:
  consumed: "=2400"
  duplicated: "=200"
  excused.unsaved-offsets: ">199"
