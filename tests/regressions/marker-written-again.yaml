format: 1
scenario: "marker-written-again"
about: "A master ended a segment where its lost log had, and the model took the old log for the new."
seed: 6427
cluster:
  controllers: 1
  config:
    mappedFileSizeCommitLog: 4096
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 33/s, messages: 100}
consumers: {}
duration: 3s
steps:
  - {at: 1.4s, power-loss: broker-a.master, for: 100ms}
