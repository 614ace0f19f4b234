about: One of three masters is down for a minute. Sends move to the others, and its own messages wait for it.
cluster: {groups: 3}
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, count: 2, rate: 5/s}
consumers:
  billing: {topic: orders, count: 2}
duration: 90s
steps:
  - {at: 15s, kill: broker-b.master, for: 60s}
require: [no-loss, progress]
expect:
  acked: "=900"
  probe.client.send-retried: ">20"
