format: 1
scenario: "send-back-to-deposed-master"
about: "A send-back went to a deposed master, which had another record at that log offset."
seed: 580584862345
cluster:
  controllers: 1
  replicas: 3
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
    mappedFileSizeConsumeQueue: 200
    flushCommitLogThoroughInterval: 1000
    maxTransferCountOnMessageInMemory: 1
    messageIndexEnable: false
    slaveReadEnable: true
    messageDelayLevel: 1s 2s 3s 4s 5s
topics:
  orders: {queues: 4}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 64B, messages: 100, client: {sendMsgTimeout: 10000}}
consumers:
  orders-consumer: {topic: orders, count: 2, takes: 1ms, fails: 30%, max-retries: 2, client: {pollNameServerInterval: 5000}}
duration: 77s
steps:
  - {at: 5s, when: broker.epoch-saved, power-loss: broker-a.master, for: 103ms}
  - {at: 37s, when: broker.truncated, power-loss: broker-a.master, for: 2.647s}
  - {at: 60.429s, reset-connections: broker-a.master}
  - {at: 62s, lose-reply: alter-sync-set, count: 6}
  - {at: 67s, kill: broker-a.slave, for: 81ms}
  - {at: 67.852s, reset-connections: broker-a-1}
  - {at: 68s, kill: orders-consumer-0, for: 600ms}
  - {at: 69.49s, kill: broker-a.slave, for: 81ms}
  - {at: 69.5s, kill: namesrv-0, for: 1s}
