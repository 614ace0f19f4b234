format: 1
scenario: "slave-splices-records"
about: "A slave ended half of a lost record with the bytes that replaced it."
seed: 295730244853
cluster:
  replicas: 3
  rocketmq: 4.9
  config:
    flushDiskType: SYNC_FLUSH
    brokerRole: SYNC_MASTER
    cleanResourceInterval: 1000
    maxHashSlotNum: 16
    defaultTopicQueueNums: 2
    haTransferBatchSize: 100
topics:
  orders: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 1/2s, size: 1B, messages: 30}
consumers:
  orders-consumer: {topic: orders}
duration: 32s
steps:
  - {at: 1.1s, slow-disk: broker-a-0, by: 219ms}
  - {at: 4.9s, when: broker.acknowledging, nth: 2, stop: broker-a-0, for: 4s}
  - {at: 10.8s, flip-bit: broker-a.master}
  - {at: 12s, flip-bit: broker-a.master}
  - {at: 12s, when: store.flushed, on: broker-a-0, kill: namesrv-0}
