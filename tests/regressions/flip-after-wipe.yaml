format: 1
scenario: "flip-after-wipe"
about: "The model blamed a flipped bit on the record that had lain there before the disk was wiped."
seed: 25009
cluster:
  config:
    flushCommitLogLeastPages: 0
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 1B, messages: 10, delay: 1s}
  orders-sender: {topic: orders, rate: 1/9s, messages: 1}
consumers:
  orders-consumer: {topic: orders}
duration: 8s
steps:
  - {at: 1.8s, wipe-disk: broker-a.master, for: 2.6s}
  - {at: 6.7s, flip-bit: broker-a-0}
