format: 1
scenario: "queue-with-only-a-place"
about: "A queue that began in the middle loses its only entries."
seed: 44679921
cluster:
  controllers: 3
  replicas: 2
  config:
    enableElectUncleanMaster: true
    mappedFileSizeCommitLog: 8192
    mappedFileSizeConsumeQueue: 40
    fileReservedTime: 0
    deleteWhen: 00
    cleanResourceInterval: 1000
topics:
  orders: {queues: 1}
  payments: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 1}
  payments-producer: {topic: payments, count: 2, rate: 1/s, messages: 100, batch: 3}
consumers:
  payments-consumer: {topic: payments}
  payments-reader: {topic: payments, count: 2, fails: 10%}
duration: 71s
steps:
  - {at: 61s, flip-bit: broker-a-1}
  - {at: 61s, errand: pop}
  - {at: 62s, flip-bit: broker-a.slave}
  - {at: 63s, stop: broker-a.slave, for: 3s}
  - {at: 66s, flip-bit: broker-a.slave}
  - {at: 68s, stop: broker-a-1}
  - {at: 69s, flip-bit: broker-a-1}
  - {at: 70s, stop: broker-a-0}
