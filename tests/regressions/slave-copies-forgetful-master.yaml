format: 1
scenario: "slave-copies-forgetful-master"
about: "A slave copies the offsets that its master came back with, and answers in its place."
seed: 34733
cluster:
  replicas: 2
  rocketmq: 4.9
  config:
    flushConsumerOffsetInterval: 30000
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 3}
consumers:
  payments-consumer: {topic: payments}
duration: 33s
steps:
  - {at: 30s, kill: broker-a.master, for: 16ms}
  - {at: 31s, stop: broker-a-0}
  - {at: 32s, kill: payments-consumer-0}
