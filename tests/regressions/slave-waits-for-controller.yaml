format: 1
scenario: "slave-waits-for-controller"
about: "A slave that had restarted waited for a controller, and held back a commit's op."
seed: 729840344342
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    transactionTimeOut: 3000
    transactionOpBatchInterval: 200
topics:
  payments: {queues: 1}
producers:
  payments-sender: {topic: payments, rate: 1/s, messages: 30, transaction: {commit: 100%, rollback: 0%, unknown: 0%, takes: 2s}}
consumers:
  payments-consumer: {topic: payments}
duration: 30s
steps:
  - {at: 26.5s, kill: controller.leader}
  - {at: 26.8s, stop: broker-a.slave, for: 700ms}
