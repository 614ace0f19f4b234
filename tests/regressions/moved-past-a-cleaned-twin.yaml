format: 1
scenario: "moved-past-a-cleaned-twin"
about: "Cleanup moves a member past its buffer, to an offset whose last record a deposed master had written too."
seed: 1049107767570
cluster:
  controllers: 1
  replicas: 2
  disk: 2MiB
  config:
    mappedFileSizeCommitLog: 4096
    mappedFileSizeConsumeQueue: 40
    deleteFileBatchMax: 100
topics:
  orders: {queues: 2}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/2s, messages: 30, delay: 30s}
  payments-producer: {topic: payments, rate: 1/5s, messages: 3}
  payments-sender: {topic: payments, rate: 3/s, delay-level: 1}
consumers:
  orders-consumer: {topic: orders, client: {consumeThreadMin: 1, consumeConcurrentlyMaxSpan: 3}, members: {0: {takes: 12s}}}
duration: 90s
steps:
  - {at: 68s, kill: broker-a-1, for: 400ms}
  - {at: 78s, slow-disk: broker-a.master, by: 100ms}
  - {at: 84s, lose-reply: replica-info}
