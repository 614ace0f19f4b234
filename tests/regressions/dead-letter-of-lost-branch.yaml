format: 1
scenario: "dead-letter-of-lost-branch"
about: "A dead letter's send-back named an offset of a lost branch, and the new master took another record."
seed: 2182519
cluster:
  controllers: 1
  replicas: 2
  config:
    mappedFileSizeCommitLog: 4096
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 500B, messages: 100, delay-level: 2}
consumers:
  orders-consumer: {topic: orders, kind: simple, fails: 100%, max-retries: 0, client: {popInvisibleTime: 5000}}
duration: 32s
steps:
  - {at: 24s, lose-reply: replica-info, count: 4}
