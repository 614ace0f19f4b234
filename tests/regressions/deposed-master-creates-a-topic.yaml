format: 1
scenario: "deposed-master-creates-a-topic"
about: "A send creates a topic on a master that was deposed seconds before, so its successor drops the commits."
seed: 926298407811
cluster:
  controllers: 1
  groups: 2
  replicas: 2
  config:
    syncBrokerMetadataPeriod: 1000
topics:
  orders: {queues: 1}
  payments: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 1}
  payments-producer: {topic: payments, rate: 1/4s, messages: 3}
consumers:
  orders-reader: {topic: orders}
  payments-reader: {topic: payments, count: 2, client: {pollNameServerInterval: 5000, heartbeatBrokerInterval: 5000}}
duration: 15s
steps:
  - {at: 3s, lose-request: replica-info}
  - {at: 6s, lose-reply: replica-info, count: 2}
  - {at: 9s, kill: broker-a-1}
  - {at: 13.3s, kill: broker-a-0}
