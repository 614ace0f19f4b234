format: 1
scenario: "garbled-retry-handed-back"
about: "A retry whose id was garbled on another broker group was handed back in its turn."
seed: 60499
cluster:
  controllers: 1
  groups: 2
  config:
    flushCommitLogLeastPages: 0
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/20s, size: 64B, messages: 1, delay: 1s}
consumers:
  orders-consumer: {topic: orders, takes: 25s, fails: 10%}
  orders-reader: {topic: orders}
duration: 41s
steps:
  - {at: 17s, flip-bit: broker-a.master}
  - {at: 17s, flip-bit: broker-a-0}
  - {at: 18s, flip-bit: broker-a.master}
  - {at: 23.9s, kill: broker-a-0}
