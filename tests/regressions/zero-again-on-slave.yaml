format: 1
scenario: "zero-again-on-slave"
about: "A flip makes a master begin a queue again, and its slave puts that record at the end."
seed: 43784011
cluster:
  controllers: 1
  replicas: 2
  config:
    minInSyncReplicas: 2
    syncBrokerMetadataPeriod: 1000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/3s, size: 1B, messages: 10}
consumers:
  orders-consumer: {topic: orders}
duration: 15s
steps:
  - {at: 1.9s, flip-bit: broker-a-0}
  - {at: 3s, lose-reply: alter-sync-set, count: 3}
  - {at: 3.7s, stop: broker-a.master, for: 71ms}
