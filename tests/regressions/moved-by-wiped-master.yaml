format: 1
scenario: "moved-by-wiped-master"
about: "A wiped member is elected uncleanly, and the next master has the log again."
seed: 32705519
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 3}
consumers:
  orders-reader: {topic: orders}
duration: 67s
steps:
  - {at: 20s, wipe-disk: broker-a-0, for: 32s}
  - {at: 44s, stop: broker-a.master}
  - {at: 64s, disk-error: broker-a-0, rate: 42%}
  - {at: 65s, kill: broker-a-0, for: 1s}
