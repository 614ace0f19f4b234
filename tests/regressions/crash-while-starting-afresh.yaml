format: 1
scenario: "crash-while-starting-afresh"
about: "A slave that cleanup has left behind crashes as it empties its log, and is then elected with what remains."
seed: 40021470
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
    mappedFileSizeCommitLog: 8192
    mappedFileSizeConsumeQueue: 200
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    maxIndexNum: 20
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/2s, size: 1500B, messages: 100, client: {pollNameServerInterval: 5000}}
consumers:
  orders-consumer: {topic: orders}
duration: 91s
steps:
  - {at: 53s, slow-disk: broker-a.master, by: 184ms}
  - {at: 72s, kill: broker-a.master, for: 100ms}
  - {at: 89s, kill: broker-a-0}
  - {at: 90s, kill: broker-a.master}
