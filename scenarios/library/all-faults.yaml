about: Every kind of fault, at random, on small segments so that files end and begin.
cluster:
  nameservers: 2
  groups: 2
  replicas: 2
  config:
    mappedFileSizeCommitLog: 65536
    mappedFileSizeConsumeQueue: 2000
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, count: 2, rate: 5/s}
consumers:
  billing: {topic: orders, count: 3, from: first, takes: 5ms}
duration: 3m
chaos: all
expect:
  acked: ">1000"
  faults: ">5"
