format: 1
scenario: "progress-of-another-branch"
about: "A slave copied the delay progress of a log that it never followed."
seed: 57216
cluster:
  controllers: 1
  replicas: 2
  config:
    notifyBrokerRoleChanged: false
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 10, delay-level: 1}
consumers:
  payments-reader: {topic: payments}
duration: 11s
steps:
  - {at: 4s, power-loss: broker-a-0, for: 200ms}
  - {at: 4s, lose-reply: replica-info, count: 3}
