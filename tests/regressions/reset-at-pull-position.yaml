format: 1
scenario: "reset-at-pull-position"
about: "A member reset its own offset past what it had buffered."
seed: 55105
cluster:
  rocketmq: 4.9
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 2/s, messages: 10}
consumers:
  payments-consumer: {topic: payments, takes: 700ms, orderly: true}
duration: 2s
steps:
  - {at: 1s, reset-offset: payments-consumer, to: 2s}
