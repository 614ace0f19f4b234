format: 1
scenario: "flip-during-rewrite"
about: "A bit flips in a page that is being written again after a failed sync."
seed: 43125409
cluster:
  controllers: 1
  replicas: 2
  config:
    flushDiskType: SYNC_FLUSH
    flushConsumeQueueThoroughInterval: 3000
topics:
  orders: {queues: 1}
  payments: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 2/s, messages: 30, delay-level: 2}
  payments-producer: {topic: payments, rate: 1/2s, messages: 3}
consumers: {}
duration: 6s
steps:
  - {at: 2.7s, slow-disk: broker-a.master, by: 300ms}
  - {at: 4s, disk-error: broker-a.master, rate: 8%}
  - {at: 5s, flip-bit: broker-a.master}
