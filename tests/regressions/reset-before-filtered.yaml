format: 1
scenario: "reset-before-filtered"
about: "A reset skipped a message, and only filtered ones came after it."
seed: 11726
topics:
  orders: {queues: 3}
producers:
  orders-sender: {topic: orders, rate: 2/s, messages: 30, tags: ["Aa", "BB", "c"]}
consumers:
  orders-consumer: {topic: orders, kind: simple, filter: "Aa"}
duration: 13s
steps:
  - {at: 7.8s, isolate: broker-a.master, for: 5s}
  - {at: 12s, reset-offset: orders-consumer, to: 13s}
