format: 1
scenario: "stored-ahead-of-new-master"
about: "A new master whose clock is behind fires a delay at once."
seed: 20210
cluster:
  controllers: 1
  replicas: 2
topics:
  orders: {queues: 1}
producers:
  orders-sender: {topic: orders, rate: 5/s, messages: 100}
consumers:
  orders-consumer: {topic: orders, fails: 3%}
duration: 8s
steps:
  - {at: 4s, when: broker.sent-back, stop: broker-a.master}
