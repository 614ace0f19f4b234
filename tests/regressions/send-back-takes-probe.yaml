format: 1
scenario: "send-back-takes-probe"
about: "A send-back named a lost offset, at which a probe had since been stored."
seed: 2238885
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/49s, messages: 3}
consumers:
  payments-consumer: {topic: payments, takes: 40s, fails: 100%}
duration: 159s
steps:
  - {at: 158s, power-loss: broker-a-0}
