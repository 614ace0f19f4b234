format: 1
scenario: "torn-delay-then-cleaned"
about: "A torn record fired from its delay, and cleanup took it before the model could compare it."
seed: 711858763110
cluster:
  rocketmq: 4.9
  config:
    mappedFileSizeCommitLog: 32768
    mappedFileSizeConsumeQueue: 200
    fileReservedTime: 0
    deleteWhen: 00
    flushCommitLogLeastPages: 1
    flushCommitLogThoroughInterval: 30000
    messageDelayLevel: 1s 2s 3s 4s 5s
topics:
  orders: {queues: 3}
  payments: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 5000B, messages: 30, delay-level: 2}
  payments-producer: {topic: payments, rate: 1/4s, messages: 10, delay-level: 1}
consumers:
  orders-consumer: {topic: orders}
  payments-consumer: {topic: payments}
duration: 23s
steps:
  - {at: 21.6s, power-loss: broker-a.master}
