format: 1
scenario: "election-after-audit"
about: "A late election undid a resize after the operator had asked for the routes."
seed: 28937
cluster:
  controllers: 1
  replicas: 2
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 6/s, messages: 67, delay: 1s}
consumers:
  orders-consumer: {topic: orders}
duration: 8s
steps:
  - {at: 0s, kill: broker-a.master, for: 1s}
  - {at: 2s, when: broker.replicated, nth: 3, kill: broker-a-0, for: 500ms}
  - {at: 2.7s, resize-topic: orders, to: 1}
  - {at: 3s, slow-link: [broker-a-1, controller-0], by: 4.9s}
  - {at: 5s, resize-topic: orders, to: 2}
