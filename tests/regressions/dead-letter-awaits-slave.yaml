format: 1
scenario: "dead-letter-awaits-slave"
about: "An orderly member gives a message up with a send, which waits for a slave that is not there."
seed: 30427
cluster:
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 1}
consumers:
  orders-consumer: {topic: orders, orderly: true, fails: 100%, max-retries: 3}
duration: 1s
