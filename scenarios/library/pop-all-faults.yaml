about: Simple consumers that sometimes fail, under every kind of fault at random.
cluster:
  groups: 2
  replicas: 2
  config:
    mappedFileSizeCommitLog: 65536
    mappedFileSizeConsumeQueue: 2000
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 3/s, tags: [a, b, c]}
consumers:
  billing:
    topic: orders
    kind: simple
    count: 2
    filter: a || b
    takes: 50ms
    fails: 15%
    max-retries: 2
    client: {popInvisibleTime: 8000}
duration: 2m
chaos: all
expect:
  consumed: ">150"
  faults: ">4"
  probe.broker.message-revived: ">20"
