format: 1
scenario: "torn-bytes-in-unused-end"
about: "A slave failed to write a segment's unused end, moved past it, and then erased in a file that was not there."
seed: 3017389
cluster:
  controllers: 1
  replicas: 2
  config:
    mappedFileSizeCommitLog: 4096
    haTransferBatchSize: 100
topics:
  orders: {queues: 1}
producers:
  orders-sender: {topic: orders, rate: 1/s, messages: 10}
consumers: {}
duration: 10s
steps:
  - {at: 9s, disk-error: broker-a-1, rate: 8%}
