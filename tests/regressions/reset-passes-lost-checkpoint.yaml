format: 1
scenario: "reset-passes-lost-checkpoint"
about: "A power loss took a pop's checkpoint, and a reset then moved the group past the message."
seed: 20210135
cluster:
  replicas: 2
  config:
    flushDiskType: SYNC_FLUSH
topics:
  orders: {queues: 2}
  payments: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 7/s, messages: 30, transaction: {commit: 50%, rollback: 0%, unknown: 50%}}
  payments-producer: {topic: payments, rate: 14/s, messages: 100}
consumers:
  orders-consumer: {topic: orders}
  payments-consumer: {topic: payments, count: 2, kind: simple}
duration: 4s
steps:
  - {at: 2.83s, power-loss: broker-a-0}
  - {at: 3s, reset-offset: payments-consumer, to: 3s}
