format: 1
scenario: "commit-past-slaves-old-end"
about: "A member read a record at a slave's old end, and committed past it to a wiped master."
seed: 5002403
cluster:
  replicas: 2
  rocketmq: 4.9
topics:
  payments: {queues: 2}
producers:
  payments-sender: {topic: payments, rate: 1/36s, messages: 10}
consumers:
  payments-consumer: {topic: payments}
duration: 121s
steps:
  - {at: 25s, partition: [[broker-a.slave], [broker-a-0]]}
  - {at: 69s, wipe-disk: broker-a-0, for: 32ms}
  - {at: 119s, stop: broker-a-0}
