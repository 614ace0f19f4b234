about: Another program fills the disk past 85% while the consumer is away. Cleanup deletes messages that nobody has read.
cluster:
  disk: 64MiB
  config: {mappedFileSizeCommitLog: 65536}
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, rate: 10/s}
consumers:
  billing: {topic: orders}
duration: 100s
steps:
  - {at: 10s, stop: billing-0, for: 75s}
  - {at: 55s, fill-disk: broker-a-0, to: 88%, for: 20s}
require: [retention, progress]
expect:
  acked: "=1000"
  lost: ">100"
  excused.cleanup: ">100"
  probe.store.file-forced-out: ">1"
