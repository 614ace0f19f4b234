format: 1
scenario: "full-master-leads-nobody"
about: "A master with no space could not begin its epoch, so its slave stayed behind."
seed: 18888
cluster:
  controllers: 1
  replicas: 2
  disk: 1MiB
  config:
    mappedFileSizeConsumeQueue: 200
    transactionCheckInterval: 10
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 2/s, messages: 10, transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}}
consumers: {}
duration: 7s
steps:
  - {at: 5s, kill: broker-a-1}
  - {at: 6s, stop: broker-a-0}
