format: 1
scenario: "broadcast-moved-back"
about: "An empty master moves a broadcasting member back, and the next has the log again."
seed: 33131813
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/4s, messages: 10}
consumers:
  orders-reader: {topic: orders, model: broadcasting, shares-client: orders-producer}
duration: 81s
steps:
  - {at: 1s, stop: broker-a-0, for: 50s}
  - {at: 49s, stop: broker-a.master}
  - {at: 50s, stop: orders-producer-0, for: 1s}
  - {at: 80s, stop: broker-a-0}
