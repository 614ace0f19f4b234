format: 1
scenario: "crash-then-failover"
about: "A crash took a group's earlier commits, and a failover its later ones."
seed: 69096
cluster:
  controllers: 1
  replicas: 2
  config:
    flushConsumerOffsetInterval: 30000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 3}
consumers:
  orders-consumer: {topic: orders}
duration: 37s
steps:
  - {at: 30.1s, reset-connections: broker-a.slave}
  - {at: 30.4s, lose-reply: alter-sync-set}
  - {at: 31s, kill: broker-a-0, for: 1s}
  - {at: 36s, kill: orders-consumer-0}
