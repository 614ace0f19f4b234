about: Two members have one client id. Both take the same half of the queues, and the other half waits until one of them leaves.
cluster: {groups: 2}
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 10/s, messages: 300}
consumers:
  billing: {topic: orders, count: 2, members: {0: {client-id: twin}, 1: {client-id: twin}}}
duration: 60s
steps:
  - {at: 40s, stop: billing-1}
require: [no-loss]
expect:
  consumed: "=300"
  excused.equal-client-ids: ">130"
