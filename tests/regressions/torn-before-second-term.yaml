format: 1
scenario: "torn-before-second-term"
about: "A timer was torn on a master, fired in its second term, and was cleaned up."
seed: 7009161
cluster:
  nameservers: 2
  controllers: 1
  replicas: 3
  config:
    allAckInSyncStateSet: true
    notifyBrokerRoleChanged: false
    controllerHeartBeatTimeoutMills: 4000
    scanNotActiveBrokerInterval: 500
    mappedFileSizeCommitLog: 8192
    mappedFileSizeConsumeQueue: 40
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    flushIntervalCommitLog: 2000
    flushIntervalConsumeQueue: 100
    flushConsumeQueueThoroughInterval: 3000
    flushConsumerOffsetInterval: 500
    timerPrecisionMs: 500
    timerFlushIntervalMs: 200
    slaveReadEnable: true
    syncBrokerMetadataPeriod: 1000
    flushDelayOffsetInterval: 30000
    messageDelayLevel: 2s 10s 1s
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/14s, keys: 1}
  orders-sender: {topic: orders, rate: 1/s, delay: 30s, client: {pollNameServerInterval: 2000}}
consumers:
  orders-consumer: {topic: orders, count: 2, fails: 30%, max-retries: 1}
  orders-reader: {topic: orders, takes: 2ms, orderly: true}
duration: 90s
steps:
  - {at: 71.109s, slow-disk: broker-a-0, by: 778ms, for: 6.96325s}
  - {at: 72.983s, power-loss: broker-a-0, for: 502ms}
  - {at: 83.029s, power-loss: broker-a-0, for: 539ms}
  - {at: 84.508s, when: client.rebalancing, power-loss: orders-consumer-0, for: 154ms}
  - {at: 87.279s, slow-link: [broker-a.master, controller-0], by: 1.371s, for: 8.509s}
  - {at: 88.587s, power-loss: broker-a.master, for: 650ms}
