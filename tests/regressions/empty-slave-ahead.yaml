format: 1
scenario: "empty-slave-ahead"
about: "A slave's first write fails, and its master's log is then cut to before that file."
seed: 4002930
cluster:
  replicas: 2
  config:
    mappedFileSizeCommitLog: 32768
topics:
  orders: {queues: 1}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 2/s, size: 1500B, messages: 30}
consumers:
  orders-consumer: {topic: orders}
  payments-consumer: {topic: payments}
duration: 11s
steps:
  - {at: 0s, disk-error: broker-a-0, rate: 8%}
  - {at: 2s, disk-error: broker-a.slave, rate: 47%}
  - {at: 6s, flip-bit: broker-a-0}
  - {at: 10.7s, stop: broker-a.master}
