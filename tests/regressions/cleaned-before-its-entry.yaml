format: 1
scenario: "cleaned-before-its-entry"
about: "Cleanup took a record whose entry had found no space, and after a power loss its offset was used again."
seed: 1001604004561
cluster:
  config:
    mappedFileSizeCommitLog: 8192
    mappedFileSizeConsumeQueue: 200
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    cleanResourceInterval: 500
topics:
  orders: {queues: 1}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, messages: 100}
  orders-sender: {topic: orders, rate: 1/s, messages: 100, delay: 500ms}
  payments-producer: {topic: payments, rate: 1/s, messages: 30}
consumers: {}
duration: 63s
steps:
  - {at: 60.573s, fill-disk: broker-a-0, to: 100%}
  - {at: 61.6s, power-loss: broker-a-0}
