format: 1
scenario: "election-heard-late"
about: "Word of an election came after word that its master had gone."
seed: 136924
cluster:
  controllers: 1
  replicas: 2
  config:
    syncBrokerMetadataPeriod: 1000
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 3, delay: 1s}
consumers:
  payments-reader: {topic: payments}
duration: 6s
steps:
  - {at: 1.6s, partition: [[controller.leader], [broker-a.master, broker-a-1]], one-way: true}
