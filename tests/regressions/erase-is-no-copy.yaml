format: 1
scenario: "erase-is-no-copy"
about: "A slave erased a copy that its full disk had refused, and so seemed longer than its wiped master."
seed: 20207402
cluster:
  groups: 2
  replicas: 2
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 30, batch: 2, keys: 3}
consumers: {}
duration: 22s
steps:
  - {at: 1s, fill-disk: broker-b-1, to: 100%, for: 15s}
  - {at: 17s, wipe-disk: broker-b-0, for: 1s}
