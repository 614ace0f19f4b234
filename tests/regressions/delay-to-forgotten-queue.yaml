format: 1
scenario: "delay-to-forgotten-queue"
about: "A delayed message was bound for a queue that the next master's topic lacks."
seed: 2062458
cluster:
  controllers: 1
  replicas: 2
topics:
  payments: {auto-create: true}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 3, delay-level: 1}
  payments-sender: {topic: payments, rate: 2/s, messages: 10, client: {defaultTopicQueueNums: 2}}
consumers:
  payments-consumer: {topic: payments}
duration: 4s
steps:
  - {at: 1.4s, stop: broker-a.master}
  - {at: 3s, flip-bit: broker-a-0}
