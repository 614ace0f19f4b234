format: 1
scenario: "op-beyond-segment"
about: "A batch of ops outgrew a tiny segment and was dropped, so that its transactions were checked again."
seed: 10050
cluster:
  config:
    mappedFileSizeCommitLog: 4096
    transactionCheckInterval: 30
topics:
  orders: {queues: 4, type: transaction}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 1500B, messages: 60, transaction: {commit: 70%, rollback: 0%, unknown: 30%, takes: 20ms, immunity: 1s}}
consumers:
  orders-consumer: {topic: orders}
  orders-reader: {topic: orders, from: last, fails: 100%, max-retries: 0}
duration: 17s
steps:
  - {at: 6.04s, power-loss: broker-a.master, for: 95ms}
  - {at: 9.34s, power-loss: broker-a.master, for: 29ms}
