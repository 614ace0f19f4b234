format: 1
scenario: "broadcast-takes-end-again"
about: "A broadcasting member with no saved offset took a queue again at its end."
seed: 2127237
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/21s, messages: 1}
consumers:
  orders-consumer: {topic: orders, from: last, takes: 40s, kind: pull, model: broadcasting, client: {pollNameServerInterval: 5000}}
duration: 22s
steps:
  - {at: 18s, resize-topic: orders, to: 1}
  - {at: 20.1s, resize-topic: orders, to: 2}
