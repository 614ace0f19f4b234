format: 1
scenario: "deposed-with-full-disk"
about: "A deposed master with a full disk could not save its tables, and so never cut its log."
seed: 2074389
cluster:
  controllers: 1
  replicas: 2
  disk: 512KiB
  config:
    transactionCheckInterval: 30
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 2/s, messages: 30, transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}}
consumers: {}
duration: 9s
steps:
  - {at: 1.8s, lose-reply: replica-info}
  - {at: 2s, slow-disk: broker-a.slave, by: 200ms}
