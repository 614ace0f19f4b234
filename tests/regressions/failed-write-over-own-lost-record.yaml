format: 1
scenario: "failed-write-over-own-lost-record"
about: "A master's failed write covered a record that it had lost, and was taken for a copy of that."
seed: 1001603979718
cluster:
  controllers: 1
  disk: 512KiB
topics:
  orders: {queues: 2}
  payments: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 2/s, size: 1B, messages: 100, delay: 50ms}
  payments-producer: {topic: payments, rate: 2/s, size: 3000B, messages: 100, delay: 2s}
consumers:
  orders-consumer: {topic: orders, kind: simple}
  payments-consumer: {topic: payments, kind: simple}
duration: 31s
steps:
  - {at: 30s, power-loss: broker-a-0}
