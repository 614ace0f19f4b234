format: 1
scenario: "zero-again-on-diverged-slave"
about: "A wiped master begins a queue again, and its slave serves that record at the old end."
seed: 114586
cluster:
  nameservers: 1
  groups: 1
  replicas: 2
  disk: 64GiB
  rocketmq: 5
  config:
    flushDiskType: SYNC_FLUSH
    mappedFileSizeCommitLog: 4096
    mappedFileSizeConsumeQueue: 200
    syncFlushTimeout: 200
    flushIntervalCommitLog: 50
    flushCommitLogLeastPages: 0
    maxTransferBytesOnMessageInMemory: 1000
    maxHashSlotNum: 1
    maxIndexNum: 20
    transactionOpBatchInterval: 200
    reviveInterval: 3000
    haMaxGapNotInSync: 4096
    haSendHeartbeatInterval: 2000
    slaveReadEnable: true
    flushDelayOffsetInterval: 300
    messageDelayLevel: 1s 2s 3s 4s 5s
    transactionCheckInterval: 1000
topics:
  orders: {queues: 2, type: fifo}
producers:
  shop: {topic: orders, count: 1, rate: 1/s, size: 256B, messages: 40, keys: 4, client: {pollNameServerInterval: 2000, retryTimesWhenSendFailed: 5, defaultTopicQueueNums: 1}}
consumers:
  packing: {topic: orders, count: 3, from: first, takes: 4s, orderly: true, client: {pollNameServerInterval: 5000, heartbeatBrokerInterval: 10000, allocateMessageQueueStrategy: CONSISTENT_HASH, persistConsumerOffsetInterval: 1000, pullThresholdForQueue: 2, consumeThreadMin: 2, popBatchNums: 1}}
duration: 41s
steps:
  - {at: 1.687s, wipe-disk: broker-a-0, for: 7.933s}
  - {at: 9.435s, lose-request: query-offset, count: 1}
  - {at: 11.259s, kill: broker-a-0, for: 1.267s}
  - {at: 12.326s, slow-disk: broker-a-0, by: 343ms, for: 24.68375s}
  - {at: 33.539s, slow-disk: broker-a-0, by: 417ms, for: 173.868s}
require: []
