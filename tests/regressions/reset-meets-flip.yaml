format: 1
scenario: "reset-meets-flip"
about: "A reset by time searches through a flipped store time."
seed: 74972363
cluster:
  rocketmq: 4.9
  config:
    mappedFileSizeCommitLog: 4096
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/2s, size: 64B, messages: 10}
consumers:
  orders-consumer: {topic: orders, fails: 30%, max-retries: 0}
  orders-reader: {topic: orders}
duration: 19s
steps:
  - {at: 0s, flip-bit: broker-a-0}
  - {at: 1s, flip-bit: broker-a-0}
  - {at: 17s, flip-bit: broker-a-0}
  - {at: 18s, reset-offset: orders-reader, to: 23s}
