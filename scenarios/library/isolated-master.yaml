about: With controller defaults, a master that is cut off from its slave and the controllers goes on acknowledging, and those messages are lost.
cluster:
  controllers: 3
  replicas: 2
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 20/s}
consumers:
  billing: {topic: orders, count: 1}
duration: 90s
steps:
  - {at: 0s, stop: billing-0}
  - {at: 20s, partition: [[broker-a-0], [broker-a-1, controller-0, controller-1, controller-2]], for: 40s}
expect:
  lost: ">100"
  excused.unreplicated-tail: ">100"
