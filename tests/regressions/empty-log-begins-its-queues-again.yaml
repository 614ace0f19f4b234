format: 1
scenario: "empty-log-begins-its-queues-again"
about: "A late copy of the log is lost whole to a flip. Its queues begin again with it, or no slave could list what it then writes as master."
seed: 626650145089
cluster:
  controllers: 1
  replicas: 2
  config:
    mappedFileSizeCommitLog: 4096
    mappedFileSizeConsumeQueue: 200
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    cleanResourceInterval: 500
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 2/s, size: 64B}
consumers:
  orders-consumer: {topic: orders, fails: 30%}
duration: 93s
steps:
  - {at: 3s, when: broker.epoch-saved, flip-bit: broker-a-1}
  - {at: 56s, stop: broker-a-1, for: 29.2s}
  - {at: 86.5s, stop: broker-a.master, for: 40ms}
  - {at: 90s, power-loss: broker-a.master, for: 100ms}
  - {at: 91.7s, stop: broker-a.master}
