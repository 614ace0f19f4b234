format: 1
scenario: "truncated-then-elected"
about: "A slave truncates for one master, and is elected after another has brought that record back."
seed: 10695300
cluster:
  controllers: 1
  replicas: 3
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
    syncBrokerMetadataPeriod: 1000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10, client: {pollNameServerInterval: 2000}}
consumers:
  orders-consumer: {topic: orders}
duration: 11s
steps:
  - {at: 1.3s, slow-link: [broker-a-0, broker-a-2], by: 200ms}
  - {at: 3s, stop: broker-a-1, for: 700ms}
  - {at: 4.5s, stop: broker-a.master, for: 700ms}
  - {at: 5.2s, lose-request: replica-info, count: 6}
