format: 1
scenario: "topic-made-again-unsaved"
about: "A send created a topic again after a wiped disk, and the full disk could not save it."
seed: 20288487
cluster:
  groups: 2
topics:
  orders: {auto-create: true}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10}
  payments-producer: {topic: payments, rate: 1/s, messages: 3}
consumers:
  orders-consumer: {topic: orders}
duration: 7s
steps:
  - {at: 1s, wipe-disk: broker-a-0, for: 1s}
  - {at: 4s, fill-disk: broker-a-0, to: 100%}
  - {at: 6s, stop: broker-a-0}
