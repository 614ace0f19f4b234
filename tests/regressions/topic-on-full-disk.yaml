format: 1
scenario: "topic-on-full-disk"
about: "A send creates a topic on a full disk, and the master crashes."
seed: 71852715
topics:
  orders: {queues: 1}
  payments: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 1}
  payments-producer: {topic: payments, rate: 1/s, messages: 1}
consumers:
  payments-consumer: {topic: payments}
duration: 1s
steps:
  - {at: 500ms, fill-disk: broker-a-0, to: 100%}
  - {at: 700ms, kill: broker-a-0}
