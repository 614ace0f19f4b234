format: 1
scenario: "commit-on-closed-connection"
about: "A commit waits on a connection that a paused broker closes as it wakes."
seed: 43577987
cluster:
  rocketmq: 4.9
  config:
    mappedFileSizeCommitLog: 4096
    fileReservedTime: 0
    deleteWhen: 00
topics:
  alerts: {auto-create: true}
producers:
  alerts-producer: {topic: alerts, rate: 1/4s, messages: 30}
consumers:
  alerts-consumer: {topic: alerts}
duration: 211s
steps:
  - {at: 69.3s, partition: [[alerts-consumer-0], [broker-a.master]], for: 3s}
  - {at: 98s, pause: broker-a-0}
