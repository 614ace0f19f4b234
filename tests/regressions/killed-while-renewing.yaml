format: 1
scenario: "killed-while-renewing"
about: "A master was killed in the instant of a renewal, which the model took for a pop."
seed: 2093471
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/24s, messages: 1}
consumers:
  orders-consumer: {topic: orders, takes: 20s, kind: simple, fails: 100%}
duration: 30s
steps:
  - {at: 0s, when: broker.pop-renewing, kill: broker-a.master}
