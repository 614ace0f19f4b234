format: 1
scenario: "checkpoint-released-again"
about: "A new master forgot the progress of both its timer and its reviver."
seed: 71334
cluster:
  controllers: 1
  replicas: 2
  config:
    scanNotActiveBrokerInterval: 1000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 5/s, messages: 30, delay: 500ms}
consumers:
  orders-consumer: {topic: orders, kind: simple, fails: 30%}
duration: 38s
steps:
  - {at: 9s, when: controller.set-altered, reset-connections: controller.leader}
  - {at: 33s, reset-connections: controller.leader}
