format: 1
scenario: "first-master-forgets-retry-queue"
about: "A send gave the retry topic four queues on the first master, and its successor knew of one."
seed: 1001604232398
cluster:
  controllers: 1
  replicas: 2
  config:
    slaveReadEnable: true
topics:
  payments: {queues: 2}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 10, delay-level: 1}
consumers:
  payments-consumer: {topic: payments, count: 2, fails: 100%}
duration: 6s
steps:
  - {at: 1.071s, stop: broker-a-0, for: 1s}
  - {at: 5s, kill: broker-a.master}
