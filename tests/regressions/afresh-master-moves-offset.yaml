format: 1
scenario: "afresh-master-moves-offset"
about: "A member that started afresh is master for a while, and lacks a queue that cleanup emptied."
seed: 31135120
cluster:
  controllers: 1
  replicas: 2
  config:
    minInSyncReplicas: 2
    mappedFileSizeCommitLog: 4096
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 100}
consumers:
  orders-consumer: {topic: orders, fails: 30%, max-retries: 1, client: {pollNameServerInterval: 5000}}
duration: 76s
steps:
  - {at: 20s, slow-link: [broker-a.master, broker-a.slave], by: 182ms}
  - {at: 49s, when: broker.sent-back, kill: broker-a-0, for: 6.6s}
  - {at: 64s, kill: broker-a.master, for: 1s}
  - {at: 70s, kill: broker-a.master, for: 400ms}
