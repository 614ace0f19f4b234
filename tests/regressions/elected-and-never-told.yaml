format: 1
scenario: "elected-and-never-told"
about: "An elected member goes on as a slave, and another is elected uncleanly."
seed: 32724825
cluster:
  controllers: 1
  replicas: 3
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10}
consumers:
  orders-consumer: {topic: orders}
duration: 10s
steps:
  - {at: 2s, lose-request: role-changed}
  - {at: 3s, disk-error: broker-a-1, rate: 45%}
  - {at: 5s, lose-request: replica-info, count: 2}
