format: 1
scenario: "unheard-unclean-election"
about: "An unclean election that no frame named made a later one look clean."
seed: 2200073
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
    notifyBrokerRoleChanged: false
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 10}
consumers:
  payments-consumer: {topic: payments}
duration: 12s
steps:
  - {at: 1.7s, kill: broker-a.master, for: 1s}
  - {at: 3s, kill: broker-a.master, for: 79ms}
  - {at: 4s, power-loss: broker-a-0, for: 300ms}
  - {at: 4s, lose-request: replica-info}
  - {at: 6s, kill: broker-a.master}
