format: 1
scenario: "slow-owner-outlasts-usurper"
about: "A slow member committed long after another had taken its queue and given it back."
seed: 2016591
cluster:
  groups: 2
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 5/s, messages: 30, delay: 1s}
consumers:
  orders-consumer: {topic: orders, count: 2, client: {consumeThreadMin: 1}, members: {1: {takes: 70s}}}
duration: 4s
steps:
  - {at: 2s, kill: broker-a-0}
