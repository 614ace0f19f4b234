format: 1
scenario: "renewal-meets-pop"
about: "A renewal and a second pop of its message gave their checkpoints one name."
seed: 2120918
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 3/s, messages: 1}
consumers:
  orders-consumer: {topic: orders, takes: 700ms, kind: simple, fails: 100%}
duration: 2s
steps:
  - {at: 700ms, kill: broker-a-0, for: 79ms}
