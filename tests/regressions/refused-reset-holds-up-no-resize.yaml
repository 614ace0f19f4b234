format: 1
scenario: "refused-reset-holds-up-no-resize"
about: "A reset that is refused for good, since its topic was never created, does not keep a later resize from being made."
seed: 1001608703255
topics:
  orders: {queues: 2}
  payments: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 1}
consumers:
  orders-reader: {topic: orders}
  payments-consumer: {topic: payments}
duration: 15s
steps:
  - {at: 1s, kill: orders-reader-0}
  - {at: 2s, resize-topic: orders, to: 1}
  - {at: 13s, reset-offset: payments-consumer, to: 1s}
  - {at: 14s, resize-topic: orders, to: 2}
