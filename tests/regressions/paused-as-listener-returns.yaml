format: 1
scenario: "paused-as-listener-returns"
about: "A pause as the listener returned let the consume timeout hand the message back."
seed: 5314286
cluster:
  config:
    transactionCheckInterval: 10
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/50s, messages: 1, transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}}
consumers:
  orders-consumer: {topic: orders, fails: 3%, max-retries: 0, client: {consumeTimeout: 1}}
duration: 112s
steps:
  - {at: 7s, slow-disk: broker-a.master, by: 200ms}
  - {at: 8s, when: client.consumed, nth: 5, pause: orders-consumer-0}
