format: 1
scenario: "topic-never-saved"
about: "A send created a topic that a failing disk did not save."
seed: 76619
topics:
  payments: {queues: 1}
  alerts: {auto-create: true}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 1}
  alerts-sender: {topic: alerts, rate: 1/s, messages: 1, send: oneway}
consumers:
  alerts-consumer: {topic: alerts}
duration: 2s
steps:
  - {at: 0s, when: store.appended, disk-error: broker-a.master, rate: 37%}
  - {at: 1s, kill: broker-a-0}
