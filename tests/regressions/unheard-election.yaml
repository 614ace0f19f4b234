format: 1
scenario: "unheard-election"
about: "A master was deposed and its successor too, before any frame had named either election."
seed: 110697
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
    notifyBrokerRoleChanged: false
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s}
consumers: {}
duration: 111s
steps:
  - {at: 1.7s, stop: broker-a.master, for: 100ms}
  - {at: 103s, lose-reply: replica-info, count: 3}
  - {at: 106s, disk-error: broker-a.slave, rate: 46%}
