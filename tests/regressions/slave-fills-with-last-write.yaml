format: 1
scenario: "slave-fills-with-last-write"
about: "A slave's last write filled its disk, which the model had not measured since."
seed: 5187958
cluster:
  groups: 2
  replicas: 2
  disk: 512KiB
  config:
    flushDiskType: SYNC_FLUSH
    mappedFileSizeCommitLog: 32768
    mappedFileSizeConsumeQueue: 200
    deleteFileBatchMax: 1
    transactionCheckInterval: 10
    transactionCheckMax: 101
topics:
  orders: {queues: 3}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 1500B, messages: 30, transaction: {commit: 100%, rollback: 0%, unknown: 0%, takes: 2s}}
  payments-producer: {topic: payments, rate: 1/11s, size: 1000B, messages: 1, delay: 500ms}
consumers: {}
duration: 10s
steps:
  - {at: 2.5s, slow-disk: broker-b-0, by: 622ms}
  - {at: 2.8s, stop: broker-b.slave}
  - {at: 6.7s, kill: orders-producer-0}
