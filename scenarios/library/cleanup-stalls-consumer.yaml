about: Forced cleanup moves a queue's minimum to 392 while its group is at 10. The consumer stalls for about 20 s and resumes there, with no error.
cluster:
  rocketmq: 4.9
  disk: 64MiB
  config: {mappedFileSizeCommitLog: 65536}
topics:
  orders: {queues: 1}
producers:
  shop: {topic: orders, rate: 10/s, size: 1000B, messages: 470}
consumers:
  billing: {topic: orders}
duration: 100s
steps:
  # The shop skips 50 messages, so that the group stops at exactly 10.
  - {at: 1s, stop: shop-0, for: 5s}
  - {at: 5s, stop: billing-0}
  - {at: 55s, fill-disk: broker-a-0, to: 88%, for: 10s}
  - {at: 70s, start: billing-0}
require: [retention, no-duplicates, progress]
expect:
  lost: "=382"
  excused.cleanup: "=382"
  probe.client.offset-moved: "=1"
