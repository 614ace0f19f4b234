format: 1
scenario: "broadcast-backlog"
about: "The drain ended while a broadcasting member had let go of a queue with a backlog."
seed: 97305
cluster:
  controllers: 1
  groups: 2
  replicas: 2
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 3}
consumers:
  orders-consumer: {topic: orders, model: broadcasting, orderly: true, fails: 100%, max-retries: 3}
duration: 3s
steps:
  - {at: 0s, disk-error: broker-a.master, rate: 100%}
  - {at: 1s, slow-disk: broker-a-1, by: 11ms}
  - {at: 2s, power-loss: namesrv-0}
