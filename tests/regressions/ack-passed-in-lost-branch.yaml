format: 1
scenario: "ack-passed-in-lost-branch"
about: "A slave copied the timer's progress in a branch that it lacked, and as master skipped an ack."
seed: 632530540943
cluster:
  controllers: 1
  replicas: 2
  config:
    notifyBrokerRoleChanged: false
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10}
consumers:
  orders-consumer: {topic: orders, takes: 200ms, kind: simple, client: {popInvisibleTime: 5000}}
duration: 16s
steps:
  - {at: 9s, power-loss: broker-a.master, for: 78ms}
  - {at: 9s, lose-reply: replica-info, count: 3}
