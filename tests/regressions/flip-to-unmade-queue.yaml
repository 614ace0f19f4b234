format: 1
scenario: "flip-to-unmade-queue"
about: "A flip sends a delay to a queue that its auto-created topic never had."
seed: 60212400
cluster:
  rocketmq: 4.9
  config:
    flushDiskType: SYNC_FLUSH
topics:
  orders: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 2/s, size: 64B, messages: 1, delay-level: 1}
  orders-sender: {topic: orders, rate: 4/s, size: 1B, messages: 10, delay-level: 2, client: {defaultTopicQueueNums: 2}}
consumers:
  orders-consumer: {topic: orders}
duration: 2s
steps:
  - {at: 1.024s, slow-disk: broker-a.master, by: 2s}
  - {at: 1.7s, flip-bit: broker-a.master}
