format: 1
scenario: "zero-again-in-a-batch"
about: "A pull's batch begins with a record that went to offset 0 again."
seed: 75766776
cluster:
  controllers: 1
  replicas: 3
  config:
    minInSyncReplicas: 2
    mappedFileSizeCommitLog: 4096
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    messageDelayLevel: 1s 2s 3s 4s 5s
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 2/s, delay-level: 1}
consumers:
  orders-consumer: {topic: orders, fails: 3%}
duration: 84s
steps:
  - {at: 400ms, kill: broker-a.slave, for: 78.6s}
  - {at: 8s, kill: broker-a-1, for: 37.4s}
  - {at: 60s, lose-reply: alter-sync-set, count: 2}
