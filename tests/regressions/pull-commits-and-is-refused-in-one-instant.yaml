format: 1
scenario: "pull-commits-and-is-refused-in-one-instant"
about: "A broker that resumes lets a pull in, which commits, and refuses it as it wakes in the same instant."
seed: 987723405
cluster:
  rocketmq: 4.9
topics:
  payments: {queues: 3}
producers:
  payments-producer: {topic: payments, rate: 6/s}
consumers:
  payments-consumer: {topic: payments, count: 2, client: {persistConsumerOffsetInterval: 20000, pullTimeDelayMillsWhenException: 300}}
duration: 24s
steps:
  - {at: 16.517s, pause: broker-a.master}
