about: Simple consumers crash with messages in hand. Each comes back once its invisible time has run out, and none is lost.
cluster:
  groups: 2
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 10/s}
consumers:
  billing:
    topic: orders
    kind: simple
    count: 3
    takes: 200ms
    fails: 10%
    max-retries: 1
    client: {popInvisibleTime: 10000}
duration: 60s
steps:
  - {at: 10s, kill: billing-0, for: 5s}
  - {at: 20s, power-loss: billing-1, for: 15s}
  - {at: 30s, when: client.pop-acknowledging, kill: billing-2, for: 5s}
  - {at: 40s, pause: billing-0, for: 15s}
  - {at: 45s, lose-request: ack, count: 3}
require: [no-loss, not-early, monotonic-commits, progress]
expect:
  acked: ">550"
  lost: "=0"
  dead_lettered: ">1"
  excused.invisible-timeout: ">1"
  probe.broker.message-revived: ">50"
