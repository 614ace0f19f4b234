about: The controllers' leader dies in the middle of electing a master, and the next leader finishes the job.
cluster:
  controllers: 3
  replicas: 3
  config:
    allAckInSyncStateSet: true
    minInSyncReplicas: 2
    flushDiskType: SYNC_FLUSH
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 20/s}
consumers:
  billing: {topic: orders, count: 2}
duration: 90s
steps:
  - {at: 19s, when: controller.electing, kill: controller.leader, for: 40s}
  - {at: 20s, kill: broker-a.master, for: 40s}
require: [no-loss]
expect:
  faults: "=2"
  probe.raft.elected: ">1.9"
  probe.broker.promoted: ">1.9"
