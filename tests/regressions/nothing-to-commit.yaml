format: 1
scenario: "nothing-to-commit"
about: "A member gave up a queue before it had finished anything, and so had no offset to commit."
seed: 5430715
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10}
consumers:
  orders-consumer: {topic: orders, count: 2, client: {consumeConcurrentlyMaxSpan: 3}, members: {1: {takes: 110s}}}
duration: 66s
steps:
  - {at: 65s, kill: broker-a.master}
