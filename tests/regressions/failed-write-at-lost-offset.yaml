format: 1
scenario: "failed-write-at-lost-offset"
about: "The model took a write that had failed for the record that a power loss took."
seed: 95393
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 5/s, messages: 100, batch: 2}
consumers:
  payments-consumer: {topic: payments}
duration: 12s
steps:
  - {at: 9s, fill-disk: broker-a-0, to: 100%}
  - {at: 10s, power-loss: broker-a-0, for: 1s}
