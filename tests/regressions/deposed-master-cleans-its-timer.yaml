format: 1
scenario: "deposed-master-cleans-its-timer"
about: "A master that was deposed unawares takes a timer, and as a slave cleans it up before it has fired."
seed: 1001608244816
cluster:
  controllers: 1
  replicas: 2
  config:
    mappedFileSizeCommitLog: 20000
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
topics:
  orders: {queues: 1}
  payments: {queues: 1}
  alerts: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/2s, messages: 30}
  payments-producer: {topic: payments, rate: 1/s, messages: 100, delay: 2s}
  alerts-producer: {topic: alerts, rate: 1/2s, messages: 30}
consumers:
  payments-consumer: {topic: payments}
duration: 61s
steps:
  - {at: 44s, lose-reply: replica-info, count: 6}
  - {at: 52s, slow-disk: broker-a.master, by: 200ms}
