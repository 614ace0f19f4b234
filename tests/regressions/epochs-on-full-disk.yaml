format: 1
scenario: "epochs-on-full-disk"
about: "Members of a full group are elected in turn, and each must save one more epoch."
seed: 32257318
cluster:
  controllers: 1
  replicas: 3
  disk: 1MiB
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
    mappedFileSizeCommitLog: 20000
    mappedFileSizeConsumeQueue: 200
    cleanFileForciblyEnable: false
    transactionCheckInterval: 200
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 4/s, size: 1B, messages: 60, tags: ["Aa", "BB", "c"], transaction: {commit: 50%, rollback: 0%, unknown: 50%, immunity: 1s}}
consumers: {}
duration: 22s
steps:
  - {at: 9.646s, stop: broker-a-0}
  - {at: 12.299s, reset-connections: broker-a-1}
  - {at: 13.21s, when: broker.altering-set, reset-connections: broker-a.slave}
  - {at: 16.154s, slow-disk: broker-a-2, by: 327ms, for: 12.693s}
  - {at: 18.245s, reset-connections: broker-a.master}
