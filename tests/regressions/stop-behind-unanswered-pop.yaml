format: 1
scenario: "stop-behind-unanswered-pop"
about: "A pop that a clean stop cut short had held the offset back, and left no lease."
seed: 5311650
cluster:
  config:
    mappedFileSizeCommitLog: 32768
    messageDelayLevel: 2s 10s 1s
    transactionCheckInterval: 10
topics:
  orders: {queues: 2}
  payments: {queues: 1}
  alerts: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 10/s, size: 64B, messages: 100}
  payments-producer: {topic: payments, rate: 20/s, size: 1B, messages: 68, send: async}
  alerts-producer: {topic: alerts, rate: 10/s, size: 1B, messages: 60, tags: ["Aa", "BB", "c"], keys: 7, transaction: {commit: 50%, rollback: 10%, unknown: 40%}}
consumers:
  orders-consumer: {topic: orders, count: 2, takes: 7ms, kind: simple}
  payments-consumer: {topic: payments}
  alerts-consumer: {topic: alerts}
duration: 10s
steps:
  - {at: 0s, reset-offset: payments-consumer, to: 800ms}
  - {at: 1.153s, slow-disk: broker-a-0, by: 64ms}
  - {at: 4.9s, stop: broker-a-0}
