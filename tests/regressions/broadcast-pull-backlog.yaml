format: 1
scenario: "broadcast-pull-backlog"
about: "The drain ended while a broadcasting pull consumer had let go of a queue with a backlog."
seed: 2369043
cluster:
  groups: 2
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 60}
consumers:
  orders-consumer: {topic: orders, kind: pull, model: broadcasting, members: {0: {takes: 2s}}}
duration: 41s
steps:
  - {at: 35s, kill: namesrv-0}
  - {at: 39s, kill: broker-b-0}
