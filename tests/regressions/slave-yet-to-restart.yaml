format: 1
scenario: "slave-yet-to-restart"
about: "The drain ended while a slave was waiting to try its start again."
seed: 45501
cluster:
  replicas: 2
  config:
    flushIntervalCommitLog: 2000
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 2/s, messages: 10}
consumers: {}
duration: 6s
steps:
  - {at: 2s, disk-error: broker-a.slave, rate: 15%}
  - {at: 4s, power-loss: broker-a.slave, for: 1s}
  - {at: 5s, power-loss: broker-a-0}
