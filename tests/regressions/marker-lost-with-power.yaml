format: 1
scenario: "marker-lost-with-power"
about: "A master lost only the marker that ends a segment, and its slave was longer by the rest."
seed: 5216692
cluster:
  replicas: 2
  config:
    mappedFileSizeCommitLog: 4096
    flushCommitLogThoroughInterval: 1000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/3s, size: 1500B, messages: 30}
consumers: {}
duration: 34s
steps:
  - {at: 30s, slow-disk: broker-a-0, by: 300ms}
  - {at: 32.4s, power-loss: broker-a-0, for: 68ms}
