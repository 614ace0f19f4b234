format: 1
scenario: "flipped-record-given-back"
about: "A slave was given its own record back with a flipped bit, and the model took it for a new one."
seed: 75413
cluster:
  controllers: 3
  replicas: 2
  config:
    flushDiskType: SYNC_FLUSH
    allAckInSyncStateSet: true
    mappedFileSizeConsumeQueue: 200
    cleanResourceInterval: 500
    flushIntervalConsumeQueue: 100
    flushConsumeQueueThoroughInterval: 0
    maxTransferBytesOnMessageInMemory: 1
    defaultTopicQueueNums: 2
    haSendHeartbeatInterval: 2000
    checkSyncStateSetPeriod: 1000
    syncBrokerMetadataPeriod: 1000
    syncControllerMetadataPeriod: 2000
    transactionCheckInterval: 1000
topics:
  orders: {auto-create: true}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, size: 64B, messages: 11, batch: 6, tags: ["Aa", "BB", "c"], keys: 2}
consumers:
  orders-reader: {topic: orders, kind: simple}
duration: 13s
steps:
  - {at: 1.1s, errand: topic-life}
  - {at: 1.7s, flip-bit: broker-a-0}
  - {at: 3s, flip-bit: broker-a-1}
  - {at: 9s, flip-bit: broker-a.slave}
  - {at: 10.9s, stop: broker-a-0}
  - {at: 12s, flip-bit: broker-a-0}
