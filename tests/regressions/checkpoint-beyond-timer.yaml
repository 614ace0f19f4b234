format: 1
scenario: "checkpoint-beyond-timer"
about: "After a long step back of the clock, the timer refused a pop's checkpoint as too far ahead."
seed: 167
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 3/s, messages: 30}
consumers:
  orders-consumer: {topic: orders, kind: simple, shares-client: orders-producer}
duration: 7s
steps:
  - {at: 1s, clock: broker-a-0, by: 275109s, for: 4s}
  - {at: 2s, slow-disk: broker-a-0, by: 1s}
