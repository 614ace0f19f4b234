format: 1
scenario: "cut-progress-unsaved"
about: "A full disk kept a master from saving the timer progress that it had cut back, and a crash brought the old one back."
seed: 20253081
cluster:
  disk: 1MiB
  config:
    mappedFileSizeCommitLog: 8192
    mappedFileSizeConsumeQueue: 40
    maxIndexNum: 200
topics:
  orders: {queues: 1}
  payments: {queues: 1}
  alerts: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 11/s, delay: 500ms}
  payments-producer: {topic: payments, rate: 2/s, messages: 10}
  alerts-producer: {topic: alerts, rate: 1/s, messages: 10}
consumers:
  orders-reader: {topic: orders}
duration: 16s
steps:
  - {at: 14.045s, power-loss: broker-a-0, for: 100ms}
  - {at: 15s, kill: broker-a-0}
