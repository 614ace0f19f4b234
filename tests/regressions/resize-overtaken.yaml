format: 1
scenario: "resize-overtaken"
about: "A resize that had timed out arrives after the next."
seed: 101983325
topics:
  orders: {queues: 2}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 3}
consumers:
  orders-consumer: {topic: orders, client: {heartbeatBrokerInterval: 5000}}
duration: 8s
steps:
  - {at: 1s, resize-topic: payments, to: 1}
  - {at: 2s, isolate: broker-a-0}
  - {at: 4s, resize-topic: orders, to: 1}
  - {at: 7s, resize-topic: orders, to: 2}
