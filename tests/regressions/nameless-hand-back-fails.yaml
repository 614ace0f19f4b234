format: 1
scenario: "nameless-hand-back-fails"
about: "A full disk refused to take back a message whose id was garbled."
seed: 1001600605540
cluster:
  nameservers: 2
  controllers: 3
  replicas: 3
  disk: 512KiB
  config:
    flushDiskType: SYNC_FLUSH
    allAckInSyncStateSet: true
    mappedFileSizeCommitLog: 4096
    mappedFileSizeConsumeQueue: 200
    cleanResourceInterval: 500
    cleanFileForciblyEnable: false
    maxTransferCountOnMessageInMemory: 1
    checkSyncStateSetPeriod: 2000
    syncControllerMetadataPeriod: 2000
    flushDelayOffsetInterval: 30000
    messageDelayLevel: 2s 10s 1s
    transactionCheckInterval: 3000
topics:
  orders: {queues: 4, type: fifo}
  payments: {queues: 4}
  alerts: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 4/s, size: 64B, send: async, keys: 3, client: {heartbeatBrokerInterval: 10000}}
  payments-producer: {topic: payments, rate: 8/s, size: 64B, client: {pollNameServerInterval: 2000}}
consumers:
  orders-consumer: {topic: orders, count: 3, fails: 100%, max-retries: 1, client: {pollNameServerInterval: 10000}, members: {1: {takes: 110s}}}
  payments-consumer: {topic: payments, takes: 200ms, fails: 10%, max-retries: 0, shares-client: payments-producer}
duration: 23s
steps:
  - {at: 19.226s, reset-offset: payments-consumer, to: 13.457s}
  - {at: 95ms, flip-bit: broker-a.slave}
  - {at: 1.479s, flip-bit: broker-a.slave}
  - {at: 4.252s, flip-bit: broker-a.slave}
  - {at: 4.774s, slow-link: [broker-a-2, broker-a.master], by: 247ms}
  - {at: 5.688s, flip-bit: broker-a-0}
  - {at: 5.988s, when: store.flushing, nth: 3, flip-bit: broker-a.slave}
  - {at: 7.657s, stop: broker-a-2, for: 1.077s}
  - {at: 9.622s, when: store.dispatching, flip-bit: broker-a.slave}
  - {at: 14.267s, stop: broker-a-0, for: 101.526s}
  - {at: 17.747s, flip-bit: broker-a-1}
