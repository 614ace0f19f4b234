about: The disk passes 90%, and for a while is wholly full. The broker refuses sends, and takes them again once there is room.
cluster:
  disk: 64MiB
  config: {mappedFileSizeCommitLog: 65536}
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, rate: 10/s}
consumers:
  billing: {topic: orders}
duration: 90s
steps:
  - {at: 15s, fill-disk: broker-a-0, to: 100%, for: 10s}
  - {at: 20s, fill-disk: broker-a-0, to: 95%, for: 25s}
require: [no-loss, retention, progress]
expect:
  acked: [">500", "<600"]
  probe.store.put-refused: ">200"
