about: Under the safe settings, random kills, partitions and power losses lose no acknowledged message outside the known holes.
cluster:
  controllers: 3
  replicas: 3
  config:
    allAckInSyncStateSet: true
    minInSyncReplicas: 2
    flushDiskType: SYNC_FLUSH
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 5/s}
consumers:
  billing: {topic: orders, count: 2}
duration: 2m
chaos: [kill, power-loss, partition, isolate]
expect:
  acked: ">500"
  faults: ">4"
  probe.broker.promoted: ">1"
