format: 1
scenario: "elected-with-full-disk"
about: "A master that was elected with a full disk never took office."
seed: 67796
cluster:
  controllers: 1
  replicas: 2
  disk: 512KiB
  config:
    mappedFileSizeConsumeQueue: 200
    transactionCheckInterval: 100
topics:
  alerts: {queues: 1}
producers:
  alerts-producer: {topic: alerts, rate: 2/s, size: 1500B, messages: 10, transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}}
consumers: {}
duration: 8s
steps:
  - {at: 7s, kill: broker-a.master}
