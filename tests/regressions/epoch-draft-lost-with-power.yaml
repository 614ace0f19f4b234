format: 1
scenario: "epoch-draft-lost-with-power"
about: "A power loss took the room that was kept for the next epoch, and recovery filled the disk."
seed: 5141646
cluster:
  controllers: 1
  replicas: 2
  disk: 2MiB
  config:
    allAckInSyncStateSet: true
    maxIndexNum: 200
topics:
  payments: {queues: 1}
  alerts: {queues: 1}
producers:
  payments-sender: {topic: payments, count: 2, rate: 2/s, size: 500B, messages: 100, delay-level: 1}
  alerts-producer: {topic: alerts, rate: 16/s, size: 1500B, tags: ["Aa", "BB", "c"]}
consumers: {}
duration: 20s
steps:
  - {at: 2s, slow-disk: broker-a-1, by: 900ms}
  - {at: 18.3s, power-loss: broker-a-0}
