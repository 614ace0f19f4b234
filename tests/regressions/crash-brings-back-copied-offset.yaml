format: 1
scenario: "crash-brings-back-copied-offset"
about: "A new master crashed before it saved a commit, and came back with the offset that it had copied as a slave."
seed: 1712
cluster:
  controllers: 3
  replicas: 3
  config:
    flushDiskType: SYNC_FLUSH
    allAckInSyncStateSet: true
    controllerHeartBeatTimeoutMills: 2500
    mappedFileSizeConsumeQueue: 200
    flushIntervalConsumeQueue: 5000
    maxTransferBytesOnMessageInMemory: 1
    syncControllerMetadataPeriod: 2000
    flushDelayOffsetInterval: 1000
    messageDelayLevel: 1s 2s 3s 4s 5s
    transactionCheckInterval: 3000
topics:
  orders: {queues: 3}
  payments: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 3/s, size: 1B, messages: 30, transaction: {commit: 80%, rollback: 0%, unknown: 20%, takes: 10s}, client: {heartbeatBrokerInterval: 5000}}
  payments-producer: {topic: payments, rate: 7/s, size: 1B, client: {pollNameServerInterval: 5000}}
consumers:
  orders-consumer: {topic: orders, count: 2}
  orders-reader: {topic: orders, count: 2}
  payments-consumer: {topic: payments, count: 2, fails: 100%, client: {pollNameServerInterval: 5000, heartbeatBrokerInterval: 5000, consumeConcurrentlyMaxSpan: 3}}
duration: 24s
steps:
  - {at: 1.2s, slow-link: [broker-a-0, broker-a-2], by: 285ms}
  - {at: 2s, when: broker.checking, power-loss: broker-a.master}
  - {at: 3.846s, disk-error: broker-a.master, rate: 48%, for: 3.3s}
  - {at: 7.851s, power-loss: broker-a-0, for: 2s}
  - {at: 11.677s, stop: broker-a.master, for: 900ms}
  - {at: 13s, when: store.flushing, power-loss: broker-a.master}
  - {at: 15.1s, kill: broker-a-0, for: 73ms}
  - {at: 18s, kill: broker-a.master}
  - {at: 18s, power-loss: broker-a-0, for: 1s}
  - {at: 20.362s, kill: broker-a-0, for: 192ms}
