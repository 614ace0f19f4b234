about: A backlog itself fills the disk. The oldest files go, read or not, and the group resumes at the oldest that is left.
cluster:
  disk: 1MiB
  config: {mappedFileSizeCommitLog: 65536}
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 4/s, size: 1KiB}
consumers:
  billing: {topic: orders}
duration: 220s
steps:
  - {at: 12s, stop: billing-0}
require: [retention, no-duplicates, progress]
expect:
  excused.cleanup: ">300"
  probe.broker.offset-moved: ">1"
