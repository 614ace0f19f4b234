format: 1
scenario: "old-master-tears-what-it-copies-back"
about: "A wiped master copies its own records back as a slave, and a power loss tears one long after its first flush."
seed: 1467506038
cluster:
  controllers: 1
  replicas: 2
  config:
    mappedFileSizeConsumeQueue: 2000
    maxIndexNum: 200
topics:
  orders: {queues: 4}
producers:
  orders-producer: {topic: orders, rate: 2/s, size: 64B, tags: ["Aa", "BB", "c"], transaction: {commit: 70%, rollback: 0%, unknown: 30%, takes: 2s}}
consumers: {}
duration: 91s
steps:
  - {at: 74.9s, power-loss: broker-a.master, for: 13.5s}
  - {at: 75s, wipe-disk: broker-a-0, for: 46ms}
  - {at: 89.6s, power-loss: broker-a-0}
