format: 1
scenario: "unstored-pop-then-filter"
about: "A crash forgot a pop with no checkpoint, and another member's filter then passed the message."
seed: 2226288
cluster:
  controllers: 1
  replicas: 2
  config:
    minInSyncReplicas: 2
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10}
consumers:
  orders-consumer: {topic: orders, count: 2, kind: simple, fails: 30%, client: {pollNameServerInterval: 5000}, members: {1: {filter: "BB"}}}
duration: 9s
steps:
  - {at: 4s, stop: broker-a.master}
  - {at: 7.1s, kill: broker-a.master}
