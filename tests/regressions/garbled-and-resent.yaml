format: 1
scenario: "garbled-and-resent"
about: "A member sent its copy of a garbled message to another broker group."
seed: 60499
cluster:
  controllers: 1
  groups: 2
  config:
    flushCommitLogLeastPages: 0
    flushConsumerOffsetInterval: 30000
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/20s, size: 64B, messages: 1, delay: 1s}
consumers:
  orders-consumer: {topic: orders, takes: 25s, fails: 10%}
  orders-reader: {topic: orders}
duration: 41s
steps:
  - {at: 1s, flip-bit: broker-a.master}
  - {at: 2s, flip-bit: broker-a-0}
  - {at: 12s, when: broker.saving-offsets, flip-bit: broker-a-0}
  - {at: 17s, flip-bit: broker-a.master}
  - {at: 17s, flip-bit: broker-a-0}
  - {at: 18s, flip-bit: broker-a.master}
  - {at: 22s, flip-bit: broker-a-0}
  - {at: 25s, flip-bit: broker-a.master}
  - {at: 28s, flip-bit: broker-a.master}
  - {at: 31s, flip-bit: broker-a-0}
