format: 1
scenario: "commit-before-role"
about: "A restarted master dropped the offset that a pull carried, until a controller had told it its role."
seed: 5527
cluster:
  controllers: 1
  config:
    slaveReadEnable: true
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 30}
consumers:
  orders-consumer: {topic: orders, count: 2, client: {heartbeatBrokerInterval: 5000}}
duration: 25s
steps:
  - {at: 3s, kill: controller.leader}
  - {at: 22.3s, kill: broker-a.master}
