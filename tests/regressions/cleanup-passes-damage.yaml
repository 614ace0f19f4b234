format: 1
scenario: "cleanup-passes-damage"
about: "Cleanup takes the damaged record at which a slave's queues have stopped, and the slave is elected."
seed: 76192011
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    mappedFileSizeCommitLog: 8192
    mappedFileSizeConsumeQueue: 40
    fileReservedTime: 0
    deleteWhen: 00
    flushIntervalCommitLog: 2000
    haTransferBatchSize: 100
    transactionCheckInterval: 3000
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 64B, tags: ["Aa", "BB", "c"], transaction: {commit: 50%, rollback: 20%, unknown: 30%, immunity: 1s}, client: {pollNameServerInterval: 10000}}
consumers: {}
duration: 142s
steps:
  - {at: 60.6s, flip-bit: broker-a-0}
  - {at: 61s, stop: broker-a.master, for: 1s}
  - {at: 140s, stop: broker-a-1}
