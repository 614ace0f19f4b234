format: 1
scenario: "two-renewals-one-name"
about: "Two leases of one message were renewed in one millisecond, and their checkpoints had one name."
seed: 2110835
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 5/s, size: 64B, messages: 100}
consumers:
  orders-consumer: {topic: orders, count: 2, takes: 200ms, kind: simple, fails: 100%}
duration: 10s
steps:
  - {at: 5.317s, reset-offset: orders-consumer, to: 1s}
