format: 1
scenario: "elected-during-stop"
about: "A master that was shutting down was replaced before its process had ended."
seed: 2023555
cluster:
  controllers: 1
  replicas: 2
  config:
    haTransferBatchSize: 100
topics:
  orders: {queues: 1}
producers:
  orders-sender: {topic: orders, rate: 1/s, size: 2000B, messages: 3, transaction: {commit: 100%, rollback: 0%, unknown: 0%}}
consumers: {}
duration: 3s
steps:
  - {at: 1.5s, stop: broker-a.master}
