format: 1
scenario: "newer-owner-gives-back"
about: "The member that took a queue last was the one that had to give it back."
seed: 5309278
cluster:
  rocketmq: 4.9
  config:
    notifyConsumerIdsChangedEnable: false
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 4/s, messages: 100}
consumers:
  orders-reader: {topic: orders, count: 2, kind: pull, client: {consumeConcurrentlyMaxSpan: 3}, members: {1: {takes: 2s}}}
duration: 10s
