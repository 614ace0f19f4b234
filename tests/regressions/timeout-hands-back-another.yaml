format: 1
scenario: "timeout-hands-back-another"
about: "After a failover, the send-back of a call that had timed out took another message."
seed: 5017882
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/2s, messages: 30, delay: 30s}
consumers:
  orders-consumer: {topic: orders, client: {consumeTimeout: 1}, members: {0: {takes: 70s}}}
duration: 61s
steps:
  - {at: 57.6s, disk-error: broker-a.master, rate: 47%}
  - {at: 59.08s, kill: broker-a.master}
