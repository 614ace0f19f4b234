format: 1
scenario: "release-creates-no-topic"
about: "A new master fires a delay into a topic that it lacks, and drops the commit."
seed: 10501599
cluster:
  controllers: 1
  replicas: 2
topics:
  orders: {auto-create: true}
producers:
  orders-sender: {topic: orders, rate: 1/s, messages: 3, delay-level: 1}
consumers:
  orders-consumer: {topic: orders, count: 2}
duration: 29s
steps:
  - {at: 7s, power-loss: broker-a-1}
  - {at: 8s, power-loss: broker-a-0}
