format: 1
scenario: "flipped-count-of-retries"
about: "A flip makes a count of retries negative. An orderly member then fails that message for good, which must not hold the drain for hours."
seed: 40499787
cluster:
  nameservers: 2
  groups: 2
  replicas: 3
  disk: 64GiB
  rocketmq: 5
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
    mappedFileSizeCommitLog: 4096
    mappedFileSizeConsumeQueue: 40
    flushIntervalCommitLog: 2000
    flushIntervalConsumeQueue: 5000
    flushConsumeQueueThoroughInterval: 0
    flushConsumerOffsetInterval: 500
    maxTransferBytesOnMessageInMemory: 1000
    timerPrecisionMs: 200
    reviveInterval: 300
    slaveTimeout: 10000
    haMaxGapNotInSync: 4096
    haSendHeartbeatInterval: 2000
    haTransferBatchSize: 500
    flushDelayOffsetInterval: 1000
    messageDelayLevel: 1s 5s 1s 2s 7s 3s
    enablePopMessageThreshold: true
    popInflightMessageThreshold: 1
    transactionCheckMax: 1
    transactionCheckInterval: 3000
topics:
  orders: {queues: 3, type: normal}
  payments: {queues: 4, type: fifo}
  alerts: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, size: 64B, client: {serializeType: ROCKETMQ, pollNameServerInterval: 5000, heartbeatBrokerInterval: 10000, retryTimesWhenSendAsyncFailed: 5, retryAnotherBrokerWhenNotStoreOK: true, compressMsgBodyOverHowmuch: 512, defaultTopicQueueNums: 1}}
  payments-producer: {topic: payments, count: 2, rate: 11/s, size: 256B, keys: 3, client: {serializeType: ROCKETMQ, pollNameServerInterval: 5000, heartbeatBrokerInterval: 10000, sendMsgTimeout: 500, retryTimesWhenSendFailed: 1, compressMsgBodyOverHowmuch: 512, defaultTopicQueueNums: 1}}
  alerts-producer: {topic: alerts, count: 1, rate: 11/s, size: 256B, keys: 1, transaction: {commit: 80%, rollback: 10%, unknown: 10%, takes: 2s, checker: truthful}, client: {pollNameServerInterval: 5000, heartbeatBrokerInterval: 5000, sendMsgTimeout: 10000, retryTimesWhenSendFailed: 5, compressMsgBodyOverHowmuch: 512, defaultTopicQueueNums: 1, checkThreadPoolMinSize: 4, checkRequestHoldMax: 1}}
consumers:
  orders-consumer: {topic: orders, count: 2, from: last, takes: 20ms, kind: simple, client: {serializeType: ROCKETMQ, pollNameServerInterval: 10000, heartbeatBrokerInterval: 5000, allocateMessageQueueStrategy: CONSISTENT_HASH, persistConsumerOffsetInterval: 1000, pullBatchSize: 4, consumeThreadMin: 1, consumeTimeout: 1, suspendCurrentQueueTimeMillis: 100, popBatchNums: 1, popInvisibleTime: 5000}, members: {1: {takes: 110s}}}
  payments-consumer: {topic: payments, count: 3, from: first, takes: 200ms, orderly: true, fails: 10%, max-retries: 3, client: {serializeType: ROCKETMQ, pollNameServerInterval: 5000, heartbeatBrokerInterval: 10000, persistConsumerOffsetInterval: 500, autoCommitIntervalMillis: 1000, pullTimeDelayMillsWhenException: 1000, pullBatchSize: 4, pullThresholdForQueue: 2, consumeTimeout: 1}, members: {1: {fails: 100%}}}
  alerts-consumer: {topic: alerts, count: 2, from: last, takes: 20ms, model: broadcasting, fails: 10%, client: {pollNameServerInterval: 2000, heartbeatBrokerInterval: 5000, persistConsumerOffsetInterval: 1000, pullTimeDelayMillsWhenException: 1000, pullBatchSize: 1, pullThresholdForQueue: 2, consumeThreadMin: 1, consumeConcurrentlyMaxSpan: 3, popBatchNums: 4}}
duration: 17s
steps:
  - {at: 4.46s, errand: recall}
  - {at: 1.966s, errand: topic-life}
  - {at: 3.952s, stop: broker-a-0, for: 7.619s}
  - {at: 1.047s, flip-bit: broker-a-0}
  - {at: 1.515s, flip-bit: broker-a-0}
  - {at: 1.947s, when: broker.checking, nth: 1, flip-bit: broker-a.slave}
  - {at: 4.42s, flip-bit: broker-a-0}
  - {at: 3.193s, when: broker.committing, nth: 1, flip-bit: broker-a-0}
  - {at: 6.738s, when: broker.delivering-delayed, nth: 1, flip-bit: broker-b.master}
  - {at: 7.188s, flip-bit: broker-a.master}
  - {at: 7.665s, flip-bit: broker-a.master}
  - {at: 7.934s, stop: broker-b-0, for: 521ms}
  - {at: 8.88s, flip-bit: broker-a-0}
  - {at: 9.321s, when: broker.saving-offsets, nth: 1, stop: broker-b.master, for: 7.021s}
  - {at: 9.204s, flip-bit: broker-a-0}
  - {at: 9.304s, when: broker.checking, nth: 4, flip-bit: broker-a-0}
  - {at: 9.643s, when: broker.saving-offsets, nth: 1, flip-bit: broker-b-2}
  - {at: 10.599s, flip-bit: broker-a.master}
  - {at: 12.361s, stop: orders-producer-0, for: 3.04s}
  - {at: 12.141s, when: broker.pop-acked, nth: 2, flip-bit: broker-a-0}
  - {at: 12.609s, flip-bit: broker-b-0}
  - {at: 12.823s, flip-bit: broker-b-2}
  - {at: 12.824s, flip-bit: broker-a-2}
  - {at: 15.456s, stop: broker-a.master, for: 57.151s}
  - {at: 16.662s, flip-bit: broker-a-0}
  - {at: 16.742s, flip-bit: broker-a-0}
  - {at: 16.762s, flip-bit: broker-a-0}
require: []
