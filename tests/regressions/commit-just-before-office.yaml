format: 1
scenario: "commit-just-before-office"
about: "A member saved a commit that it took just before it was master, and came back with it."
seed: 2061706
cluster:
  controllers: 1
  replicas: 2
  disk: 1MiB
  config:
    enableElectUncleanMaster: true
    mappedFileSizeConsumeQueue: 40
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 16/s, delay: 500ms}
consumers:
  orders-reader: {topic: orders, count: 3, takes: 500ms, client: {pollNameServerInterval: 10000, consumeThreadMin: 2}}
duration: 18s
steps:
  - {at: 6.1s, reset-connections: broker-a.master}
  - {at: 6.3s, kill: broker-a.master}
  - {at: 16.7s, kill: broker-a-0, for: 57ms}
