format: 1
scenario: "empty-log-takes-a-slave-into-the-set"
about: "A master whose log has no record left counts an empty slave as caught up. Otherwise minInSyncReplicas would refuse every send for good."
seed: 155968702995
cluster:
  controllers: 3
  replicas: 2
  config:
    minInSyncReplicas: 2
    mappedFileSizeCommitLog: 8192
    fileReservedTime: 0
    deleteWhen: 00
    cleanResourceInterval: 1000
topics:
  orders: {queues: 1}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10}
  payments-producer: {topic: payments, rate: 1/s, messages: 100, delay: 500ms}
consumers:
  orders-consumer: {topic: orders, count: 2}
  orders-reader: {topic: orders}
  payments-consumer: {topic: payments}
duration: 88s
steps:
  - {at: 63s, slow-disk: broker-a-0, by: 35ms}
  - {at: 65s, flip-bit: broker-a-0}
  - {at: 70s, flip-bit: broker-a.master}
  - {at: 71s, flip-bit: broker-a.master}
  - {at: 71s, flip-bit: broker-a-0}
  - {at: 73s, flip-bit: broker-a.master}
  - {at: 75s, stop: broker-a-0, for: 1s}
  - {at: 75s, errand: request-reply}
  - {at: 78s, flip-bit: broker-a.slave}
  - {at: 80s, flip-bit: broker-a.master}
  - {at: 81s, stop: broker-a-0}
  - {at: 82s, flip-bit: broker-a-0}
  - {at: 83s, kill: broker-a-1}
  - {at: 84s, flip-bit: broker-a-0}
  - {at: 85s, flip-bit: broker-a.master}
  - {at: 86s, stop: broker-a-0}
  - {at: 87s, stop: broker-a.master}
