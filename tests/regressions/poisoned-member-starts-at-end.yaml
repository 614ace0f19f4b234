format: 1
scenario: "poisoned-member-starts-at-end"
about: "An orderly member went down at a failed message, and took the queue afresh at its end."
seed: 955032104123
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10}
consumers:
  orders-consumer: {topic: orders, from: last, model: broadcasting, orderly: true, fails: 100%}
duration: 5s
steps:
  - {at: 2.6s, kill: orders-consumer-0, for: 38ms}
