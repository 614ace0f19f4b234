format: 1
scenario: "pop-overshoot-after-restart"
about: "A restarted master that had dispatched nothing yet sent a group that pops back to offset 0."
seed: 2002332
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
topics:
  alerts: {queues: 1}
producers:
  alerts-producer: {topic: alerts, rate: 1/s, messages: 30}
consumers:
  alerts-consumer: {topic: alerts, takes: 100ms, kind: simple}
duration: 22s
steps:
  - {at: 20.082s, power-loss: broker-a-0}
