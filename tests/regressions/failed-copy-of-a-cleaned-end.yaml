format: 1
scenario: "failed-copy-of-a-cleaned-end"
about: "A slave fails to write the last unused bytes of a file, which cleanup then takes from its master."
seed: 40444403
cluster:
  replicas: 2
  config:
    mappedFileSizeCommitLog: 20000
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    flushConsumeQueueThoroughInterval: 0
    haTransferBatchSize: 100
topics:
  orders: {queues: 1}
  payments: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/2s, size: 64B, messages: 100}
  payments-producer: {topic: payments, count: 2, rate: 1/101s, size: 1B, messages: 3}
consumers:
  orders-consumer: {topic: orders}
  payments-consumer: {topic: payments}
duration: 151s
steps:
  - {at: 133s, disk-error: broker-a-1, rate: 25%}
