format: 1
scenario: "deposed-master-was-reset"
about: "A deposed master answers with the offset that it was reset to."
seed: 84960
cluster:
  controllers: 1
  replicas: 2
  config:
    flushConsumeQueueLeastPages: 0
topics:
  payments: {queues: 3}
producers:
  payments-producer: {topic: payments, rate: 1/2s, messages: 30}
consumers:
  payments-consumer: {topic: payments, count: 2}
duration: 62s
steps:
  - {at: 57s, reset-offset: payments-consumer, to: 1s}
  - {at: 61s, when: store.checkpointing, reset-connections: broker-a.master}
