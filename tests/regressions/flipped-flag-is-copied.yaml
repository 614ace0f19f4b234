format: 1
scenario: "flipped-flag-is-copied"
about: "A flip marked a timer as uncommitted, so its copy took an offset that the slave passed over."
seed: 1001606601412
cluster:
  controllers: 1
  replicas: 2
  disk: 512KiB
  config:
    mappedFileSizeCommitLog: 4096
    mappedFileSizeConsumeQueue: 200
    flushIntervalCommitLog: 50
    flushCommitLogThoroughInterval: 1000
    flushIntervalConsumeQueue: 100
topics:
  orders: {queues: 2, type: fifo}
  payments: {queues: 1}
  alerts: {queues: 3}
producers:
  orders-producer: {topic: orders, count: 2, rate: 5/s, size: 1B, messages: 100, keys: 3}
  payments-producer: {topic: payments, rate: 1/s, size: 64B, messages: 10}
  alerts-producer: {topic: alerts, rate: 10/s, messages: 100}
consumers:
  orders-consumer: {topic: orders}
  payments-consumer: {topic: payments}
  alerts-consumer: {topic: alerts, takes: 1ms, kind: simple, client: {popBatchNums: 1, popInvisibleTime: 10000}}
duration: 19s
steps:
  - {at: 4.7s, errand: pop}
  - {at: 8.859s, stop: broker-a-0, for: 1s}
  - {at: 9s, flip-bit: broker-a-1}
  - {at: 18s, stop: broker-a.master}
