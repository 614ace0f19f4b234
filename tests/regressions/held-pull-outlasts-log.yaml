format: 1
scenario: "held-pull-outlasts-log"
about: "A held pull passed over a filtered record of a log that was then given up."
seed: 70241
cluster:
  controllers: 1
  groups: 2
  replicas: 2
topics:
  orders: {queues: 4}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 30, tags: ["Aa", "BB", "c"]}
consumers:
  orders-consumer: {topic: orders, filter: "c"}
duration: 30s
steps:
  - {at: 18s, lose-reply: replica-info}
  - {at: 19s, lose-reply: alter-sync-set, count: 2}
  - {at: 20s, kill: orders-producer-0, for: 200ms}
