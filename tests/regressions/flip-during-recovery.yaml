format: 1
scenario: "flip-during-recovery"
about: "A bit flipped during the recovery of a master, which cut its log there."
seed: 22292
cluster:
  controllers: 1
topics:
  orders: {queues: 1}
producers:
  orders-sender: {topic: orders, rate: 1/s, messages: 3}
consumers:
  orders-consumer: {topic: orders, fails: 30%}
duration: 17s
steps:
  - {at: 16.121s, kill: broker-a-0, for: 39ms}
  - {at: 16.173s, flip-bit: broker-a-0}
