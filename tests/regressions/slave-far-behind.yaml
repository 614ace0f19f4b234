format: 1
scenario: "slave-far-behind"
about: "The drain ended while a slave was still gaining on its master."
seed: 5157130
cluster:
  groups: 3
  replicas: 2
  rocketmq: 4.9
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
    mappedFileSizeCommitLog: 32768
    syncFlushTimeout: 200
    flushIntervalCommitLog: 2000
    flushCommitLogThoroughInterval: 1000
    messageIndexEnable: false
    haMaxGapNotInSync: 4096
    haHousekeepingInterval: 8000
    haTransferBatchSize: 100
    flushDelayOffsetInterval: 1000
    messageDelayLevel: 1s 2s 3s 4s 5s
    recallMessageEnable: true
    transactionCheckInterval: 30
    transactionCheckMax: 36
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, count: 2, rate: 8/s, size: 1500B, messages: 60, tags: ["Aa", "BB", "c"], transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}, client: {serializeType: ROCKETMQ, pollNameServerInterval: 2000, heartbeatBrokerInterval: 10000, retryTimesWhenSendFailed: 5, retryAnotherBrokerWhenNotStoreOK: true}}
consumers:
  orders-consumer: {topic: orders, takes: 200ms, client: {heartbeatBrokerInterval: 5000, popBatchNums: 4}}
duration: 17s
steps:
  - {at: 9.976s, power-loss: broker-b-0, for: 813ms}
  - {at: 10.723s, disk-error: broker-b-0, rate: 100%, for: 9.23025s}
