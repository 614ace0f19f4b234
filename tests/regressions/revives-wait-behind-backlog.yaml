format: 1
scenario: "revives-wait-behind-backlog"
about: "Fast scans wrote more than a slave could copy, and each revive waited for that slave."
seed: 1001601904661
cluster:
  replicas: 2
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
    reviveQueueNum: 2
    haTransferBatchSize: 500
    transactionCheckInterval: 10
    transactionCheckMax: 105
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, count: 2, rate: 1/s, size: 3000B, messages: 60, transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}}
consumers:
  payments-consumer: {topic: payments, kind: simple, fails: 100%, client: {popInvisibleTime: 10000}}
duration: 30s
