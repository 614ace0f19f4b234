format: 1
scenario: "torn-here-flipped-there"
about: "A record was torn on its first master and flipped on the next, which served it."
seed: 256065798763
cluster:
  controllers: 1
  groups: 2
  replicas: 2
  config:
    scanNotActiveBrokerInterval: 500
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 6/s, messages: 10}
consumers:
  orders-consumer: {topic: orders}
duration: 14s
steps:
  - {at: 1.3s, power-loss: broker-a.master}
  - {at: 13s, flip-bit: broker-a-1}
