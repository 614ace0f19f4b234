format: 1
scenario: "wiped-master-half-copied"
about: "A wiped member was elected in name, with half of a record copied."
seed: 5279584
cluster:
  controllers: 1
  replicas: 2
  config:
    haTransferBatchSize: 500
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 300B, messages: 10}
consumers:
  orders-consumer: {topic: orders}
duration: 11s
steps:
  - {at: 4s, slow-disk: broker-a.slave, by: 50ms}
  - {at: 5s, lose-request: alter-sync-set}
  - {at: 6s, wipe-disk: broker-a.slave, for: 1s}
