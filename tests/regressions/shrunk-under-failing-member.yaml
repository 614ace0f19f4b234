format: 1
scenario: "shrunk-under-failing-member"
about: "A queue was taken away from an orderly member that was still failing."
seed: 45046
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 6/s, messages: 100}
consumers:
  orders-consumer: {topic: orders, model: broadcasting, orderly: true, fails: 100%, max-retries: 1}
duration: 21s
steps:
  - {at: 20s, resize-topic: orders, to: 1}
