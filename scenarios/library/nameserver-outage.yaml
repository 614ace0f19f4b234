about: Both nameservers go down, one after the other. Clients carry on with the routes that they have.
cluster:
  nameservers: 2
  groups: 2
  replicas: 1
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 10/s}
consumers:
  billing: {topic: orders, count: 2, from: first}
duration: 120s
steps:
  - {at: 10s, kill: namesrv-0, for: 70s}
  - {at: 40s, power-loss: namesrv-1, for: 60s}
require: [no-loss, progress]
expect:
  acked: ">2300"
  lost: "=0"
  probe.client.nameserver-failed: ">4"
