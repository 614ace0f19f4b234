format: 1
scenario: "dead-letter-makes-no-topic"
about: "A dead letter came first after a wiped disk, and was taken for the send that created its topic."
seed: 1001604807694
topics:
  orders: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 3/s, messages: 30, keys: 1}
consumers:
  orders-consumer: {topic: orders, orderly: true, fails: 30%, max-retries: 1}
duration: 8s
steps:
  - {at: 6s, wipe-disk: broker-a-0, for: 87ms}
  - {at: 6.4s, disk-error: broker-a-0, rate: 39%}
  - {at: 7s, kill: broker-a-0}
