about: The only member in sync dies, so with enableElectUncleanMaster a stale slave takes over and the difference is lost.
cluster:
  controllers: 3
  replicas: 2
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 20/s}
consumers:
  billing: {topic: orders, count: 1}
duration: 90s
steps:
  - {at: 0s, stop: billing-0}
  - {at: 15s, kill: broker-a-1, for: 20s}
  - {at: 30s, kill: broker-a-0, for: 40s}
expect:
  lost: ">100"
  excused.unclean-election: ">100"
