format: 1
scenario: "torn-on-earlier-master"
about: "A delay was torn on one master and passed over there, and the next had it whole."
seed: 5365547
cluster:
  controllers: 1
  replicas: 2
  config:
    mappedFileSizeCommitLog: 4096
    mappedFileSizeConsumeQueue: 40
    syncBrokerMetadataPeriod: 10000
    flushDelayOffsetInterval: 1000
    messageDelayLevel: 1s 2s 3s 4s 5s
topics:
  orders: {queues: 1}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, messages: 10, tags: ["Aa", "BB", "c"], delay-level: 2}
consumers:
  orders-consumer: {topic: orders}
duration: 18s
steps:
  - {at: 0s, kill: broker-a-0, for: 1s}
  - {at: 1.8s, power-loss: broker-a-1, for: 100ms}
  - {at: 2s, resize-topic: payments, to: 2}
  - {at: 2s, lose-request: replica-info, count: 3}
  - {at: 7s, power-loss: broker-a.master, for: 93ms}
