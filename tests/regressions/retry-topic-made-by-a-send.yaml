format: 1
scenario: "retry-topic-made-by-a-send"
about: "A member's own send gave the retry topic four queues on a new master, and the next master gave it one."
seed: 11063064
cluster:
  controllers: 1
  replicas: 3
topics:
  payments: {queues: 2}
producers:
  payments-sender: {topic: payments, rate: 22/s, batch: 3}
consumers:
  payments-consumer: {topic: payments, count: 2, fails: 3%}
duration: 8s
steps:
  - {at: 200ms, slow-disk: broker-a.master, by: 148ms}
  - {at: 5.7s, kill: broker-a.master}
  - {at: 7s, kill: broker-a.master}
