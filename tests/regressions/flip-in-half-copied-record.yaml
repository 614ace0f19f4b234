format: 1
scenario: "flip-in-half-copied-record"
about: "A bit flips in a record that a slave has only in part."
seed: 32020123
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    haTransferBatchSize: 100
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/3s, messages: 100, send: oneway}
consumers:
  orders-consumer: {topic: orders, fails: 10%, max-retries: 0}
duration: 116s
steps:
  - {at: 8s, stop: broker-a.master, for: 1s}
  - {at: 15s, stop: broker-a.master, for: 80s}
  - {at: 17s, flip-bit: broker-a-0}
  - {at: 23s, flip-bit: broker-a.master}
  - {at: 24s, slow-disk: broker-a-0, by: 100ms}
  - {at: 26s, errand: request-reply}
  - {at: 54s, flip-bit: broker-a-1}
  - {at: 63s, flip-bit: broker-a.slave}
  - {at: 64s, stop: broker-a.master, for: 10s}
  - {at: 65s, flip-bit: broker-a.slave}
  - {at: 111s, flip-bit: broker-a.slave}
  - {at: 114.7s, flip-bit: broker-a.slave}
