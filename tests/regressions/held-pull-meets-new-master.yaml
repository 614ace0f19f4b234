format: 1
scenario: "held-pull-meets-new-master"
about: "A pull that a slave holds is answered once that member is master."
seed: 44182801
cluster:
  controllers: 1
  replicas: 3
  config:
    mappedFileSizeCommitLog: 32768
    mappedFileSizeConsumeQueue: 200
    fileReservedTime: 0
    deleteWhen: 00
    cleanResourceInterval: 1000
    transactionCheckInterval: 3000
topics:
  orders: {queues: 1}
  payments: {queues: 4}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 1B, messages: 100, transaction: {commit: 50%, rollback: 20%, unknown: 30%}}
  payments-producer: {topic: payments, rate: 3/s, size: 64B, tags: ["Aa", "BB", "c"], delay: 50ms}
consumers:
  payments-consumer: {topic: payments, count: 3, fails: 100%, max-retries: 1}
duration: 81s
steps:
  - {at: 60s, lose-reply: alter-sync-set, count: 5}
  - {at: 61s, lose-reply: alter-sync-set}
  - {at: 63s, lose-reply: replica-info, count: 3}
  - {at: 65s, lose-reply: alter-sync-set}
