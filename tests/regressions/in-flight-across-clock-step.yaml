format: 1
scenario: "in-flight-across-clock-step"
about: "A message stayed in flight for as long as the clock had stepped back."
seed: 57753
cluster:
  config:
    enablePopMessageThreshold: true
    popInflightMessageThreshold: 1
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, count: 2, rate: 2/s, messages: 3, delay-level: 4}
consumers:
  payments-consumer: {topic: payments, count: 2, takes: 700ms, kind: simple}
duration: 34s
steps:
  - {at: 30.6s, fill-disk: broker-a-0, to: 100%}
  - {at: 32s, clock: broker-a-0, by: 90s, for: 1s}
