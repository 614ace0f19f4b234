format: 1
scenario: "cleanup-keeps-overtaking"
about: "The drain ended while cleanup still moved a member's offset at each rebalance."
seed: 5391617
cluster:
  groups: 2
  replicas: 2
  rocketmq: 4.9
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
    mappedFileSizeCommitLog: 20000
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    deleteFileBatchMax: 3
    flushIntervalCommitLog: 50
    flushCommitLogLeastPages: 50
    flushIntervalConsumeQueue: 100
    flushConsumeQueueThoroughInterval: 0
    maxTransferCountOnMessageInMemory: 1
    maxHashSlotNum: 16
    maxIndexNum: 20
    registerNameServerPeriod: 10000
    defaultTopicQueueNums: 2
    reviveQueueNum: 1
    reviveInterval: 300
    slaveTimeout: 300
    haMaxGapNotInSync: 4096
    haSendHeartbeatInterval: 1000
    haHousekeepingInterval: 8000
    flushDelayOffsetInterval: 1000
    messageDelayLevel: 2s 10s 1s
    recallMessageEnable: true
    transactionCheckMax: 3
    transactionCheckInterval: 3000
topics:
  orders: {queues: 1, type: delay}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, size: 5000B, tags: ["Aa", "BB", "c"], delay-level: 1, client: {serializeType: ROCKETMQ, pollNameServerInterval: 2000, heartbeatBrokerInterval: 5000, sendMsgTimeout: 1000, retryTimesWhenSendFailed: 1, retryTimesWhenSendAsyncFailed: 0, retryAnotherBrokerWhenNotStoreOK: true, compressMsgBodyOverHowmuch: 512, checkRequestHoldMax: 4}}
consumers:
  orders-consumer: {topic: orders, count: 2, fails: 30%, max-retries: 3, shares-client: orders-producer}
  orders-reader: {topic: orders, count: 2, fails: 10%, max-retries: 1, client: {pollNameServerInterval: 10000, heartbeatBrokerInterval: 10000, persistConsumerOffsetInterval: 500, pullTimeDelayMillsWhenException: 300, pullThresholdForQueue: 10, consumeThreadMin: 2, popBatchNums: 4}, members: {1: {takes: 12s}}}
duration: 157s
steps:
  - {at: 48.81s, errand: pop}
  - {at: 69.461s, fill-disk: broker-a-0, to: 96%}
