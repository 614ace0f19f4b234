format: 1
scenario: "own-record-copied-again"
about: "A wiped master copies its own records back, and loses power before it has flushed them."
seed: 3003682
cluster:
  controllers: 1
  replicas: 2
  config:
    controllerHeartBeatTimeoutMills: 4000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/7s, messages: 30}
consumers: {}
duration: 115s
steps:
  - {at: 93.7s, wipe-disk: broker-a.master, for: 5.7s}
  - {at: 105.9s, kill: broker-a-1}
  - {at: 109s, power-loss: broker-a-0}
