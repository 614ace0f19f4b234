format: 1
scenario: "slave-longer-by-blank"
about: "A slave's log was longer than its master's only by the unused end of a segment."
seed: 77623
cluster:
  replicas: 2
  rocketmq: 4.9
  config:
    mappedFileSizeCommitLog: 4096
topics:
  orders: {queues: 1}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, messages: 100, send: oneway}
  payments-producer: {topic: payments, count: 2, rate: 1/s, messages: 100, batch: 3}
consumers: {}
duration: 74s
steps:
  - {at: 70.8s, when: broker.acknowledging, nth: 6, power-loss: broker-a.master}
