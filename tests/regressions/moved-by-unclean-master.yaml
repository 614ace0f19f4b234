format: 1
scenario: "moved-by-unclean-master"
about: "An unclean master moves an offset back, and the next brings the record again."
seed: 13129596
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
topics:
  alerts: {queues: 2}
producers:
  alerts-producer: {topic: alerts, rate: 1/10s, messages: 10}
consumers:
  alerts-reader: {topic: alerts, count: 2, client: {pollNameServerInterval: 5000, persistConsumerOffsetInterval: 1000}}
duration: 49s
steps:
  - {at: 30s, kill: broker-a.master, for: 15s}
  - {at: 44.5s, stop: broker-a.master}
  - {at: 48s, stop: broker-a-0}
