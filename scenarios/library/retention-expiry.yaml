about: Files expire after an hour, and go at deleteWhen. The group that was away finds them gone; the other has read them.
cluster:
  config: {mappedFileSizeCommitLog: 8192, fileReservedTime: 1, deleteWhen: "02"}
topics:
  orders: {queues: 1}
producers:
  shop: {topic: orders, rate: 1/min}
consumers:
  billing: {topic: orders}
  archive: {topic: orders}
duration: 125m
steps:
  - {at: 5m, stop: archive-0}
require: [retention, progress]
expect:
  lost: [">20", "<60"]
  probe.store.file-expired: ">1"
  probe.store.file-forced-out: "=0"
