format: 1
scenario: "full-disk-blocks-promotion"
about: "A master with a full disk could not save its epoch, and cleanup waited for records that only a master confirms."
seed: 4393
cluster:
  controllers: 1
  replicas: 2
  disk: 2MiB
  config:
    minInSyncReplicas: 2
    mappedFileSizeCommitLog: 20000
    maxIndexNum: 20
    transactionCheckInterval: 100
topics:
  alerts: {queues: 1}
producers:
  alerts-producer: {topic: alerts, rate: 4/s, size: 1500B, messages: 30, transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}}
consumers: {}
duration: 12s
steps:
  - {at: 10s, kill: broker-a-1}
  - {at: 11s, kill: broker-a-0}
