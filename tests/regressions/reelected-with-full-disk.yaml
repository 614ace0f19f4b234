format: 1
scenario: "reelected-with-full-disk"
about: "A master that had filled its disk could not save its next epoch, and so led no slave."
seed: 2012114
cluster:
  controllers: 1
  replicas: 2
  disk: 1MiB
  config:
    transactionCheckInterval: 100
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 10, transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}}
consumers: {}
duration: 11s
steps:
  - {at: 5s, lose-reply: replica-info, count: 5}
