format: 1
scenario: "overshoot-after-restart"
about: "A restarted master that had dispatched nothing yet sent a group that was past its log back to offset 0."
seed: 1003951
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/2s, messages: 10}
consumers:
  payments-consumer: {topic: payments, kind: pull, client: {heartbeatBrokerInterval: 5000}}
duration: 27s
steps:
  - {at: 20s, power-loss: broker-a.master}
