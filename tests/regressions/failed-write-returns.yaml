format: 1
scenario: "failed-write-returns"
about: "A power loss brought back a write that had failed, and had been written over."
seed: 5289140
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 2/s, size: 64B, messages: 30, batch: 2, tags: ["Aa", "BB", "c"]}
consumers:
  orders-consumer: {topic: orders}
duration: 34s
steps:
  - {at: 8s, errand: request-reply}
  - {at: 11.4s, fill-disk: broker-a-0, to: 100%}
  - {at: 13s, slow-disk: broker-a-0, by: 3s}
  - {at: 33s, power-loss: broker-a-0}
