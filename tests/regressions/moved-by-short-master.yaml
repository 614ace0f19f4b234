format: 1
scenario: "moved-by-short-master"
about: "A master that had lost its tail moved an offset, and its successor brought the tail back."
seed: 2157217
cluster:
  controllers: 1
  replicas: 2
  config:
    notifyBrokerRoleChanged: false
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 300B, messages: 10}
consumers:
  orders-consumer: {topic: orders}
duration: 16s
steps:
  - {at: 9s, power-loss: broker-a.master, for: 78ms}
  - {at: 9s, lose-reply: replica-info, count: 3}
