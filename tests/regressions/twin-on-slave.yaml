format: 1
scenario: "twin-on-slave"
about: "Three masters fire one delay, and a slave serves the second's copy."
seed: 31923313
cluster:
  controllers: 1
  replicas: 3
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
    syncBrokerMetadataPeriod: 10000
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 30, delay: 500ms}
consumers:
  orders-consumer: {topic: orders}
duration: 14s
steps:
  - {at: 4s, lose-reply: replica-info, count: 2}
  - {at: 9.4s, slow-disk: broker-a.master, by: 400ms}
