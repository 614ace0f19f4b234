format: 1
scenario: "slave-starts-again-during-a-dispatch"
about: "Cleanup empties the log of a full slave whose entries still wait. Its master then sends from 0, while one of those is being written."
seed: 40411509
cluster:
  controllers: 1
  replicas: 3
  config:
    mappedFileSizeCommitLog: 8192
topics:
  orders: {queues: 1}
  alerts: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10, transaction: {commit: 100%, rollback: 0%, unknown: 0%}}
consumers: {}
duration: 62s
steps:
  - {at: 0s, when: broker.replicated, fill-disk: broker-a-2, to: 100%}
  - {at: 248ms, fill-disk: broker-a.slave, to: 100%, for: 45s}
  - {at: 2.095s, slow-disk: broker-a-2, by: 197ms}
  - {at: 60s, resize-topic: alerts, to: 2}
