format: 1
scenario: "master-copies-back-its-flipped-record"
about: "A member cuts its log at a flip, and copies its own flipped record back from its successor. That is no new append."
seed: 116449403871
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    slaveReadEnable: true
    syncBrokerMetadataPeriod: 1000
topics:
  orders: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 4/s, size: 64B, messages: 100}
consumers:
  orders-consumer: {topic: orders, client: {pollNameServerInterval: 2000, heartbeatBrokerInterval: 10000, pullTimeDelayMillsWhenException: 300}}
duration: 22s
steps:
  - {at: 0s, lose-request: alter-sync-set, count: 3}
  - {at: 0s, flip-bit: broker-a-1}
  - {at: 0s, stop: broker-a.slave, for: 1s}
  - {at: 1s, flip-bit: broker-a-1}
  - {at: 1s, flip-bit: broker-a.slave}
  - {at: 1.7s, stop: namesrv-0, for: 5s}
  - {at: 3.1s, kill: orders-producer-0, for: 9.3s}
  - {at: 5s, flip-bit: broker-a.slave}
  - {at: 10s, flip-bit: broker-a-0}
  - {at: 11s, flip-bit: broker-a-0}
  - {at: 11s, flip-bit: broker-a-0}
  - {at: 13.5s, stop: broker-a.slave, for: 2.7s}
  - {at: 15.794s, flip-bit: broker-a.master}
  - {at: 21.2s, kill: broker-a.master}
