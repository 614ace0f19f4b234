format: 1
scenario: "held-pull-refused"
about: "A held pull was refused as it woke, and the model forgot that it had committed."
seed: 8201
cluster:
  rocketmq: 4.9
topics:
  alerts: {queues: 2}
producers:
  alerts-producer: {topic: alerts, rate: 3/s, messages: 100}
consumers:
  alerts-consumer: {topic: alerts, count: 2, takes: 700ms, fails: 30%}
duration: 12s
steps:
  - {at: 1s, slow-link: [broker-a-0, alerts-consumer-1], by: 5s, for: 1s}
  - {at: 10.6s, kill: alerts-consumer-0}
