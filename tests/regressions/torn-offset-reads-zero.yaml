format: 1
scenario: "torn-offset-reads-zero"
about: "Recovery took a torn queue offset of 0 for a queue that was made again, and dropped its entries."
seed: 117487
cluster:
  config:
    mappedFileSizeConsumeQueue: 200
topics:
  orders: {queues: 2}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 10/s, size: 64B, tags: ["Aa", "BB", "c"]}
  payments-producer: {topic: payments, rate: 1/s, messages: 100, batch: 2, keys: 1}
consumers:
  orders-consumer: {topic: orders}
  payments-consumer: {topic: payments}
duration: 35s
steps:
  - {at: 1.1s, power-loss: broker-a-0, for: 1s}
  - {at: 1.6s, kill: broker-a-0, for: 9s}
  - {at: 8s, when: store.checkpointing, power-loss: broker-a-0, for: 6.7s}
  - {at: 9s, kill: broker-a-0, for: 13.971s}
  - {at: 32s, power-loss: broker-a-0}
