about: A whole broker group stops with a backlog. Its keys move to the other group, and overtake what it still holds.
cluster: {groups: 2, replicas: 2}
topics:
  accounts: {queues: 2, type: fifo}
producers:
  bank: {topic: accounts, rate: 5/s, keys: 4}
consumers:
  ledger: {topic: accounts, orderly: true, takes: 1.5s}
duration: 80s
steps:
  - {at: 25s, stop: broker-b.master}
  - {at: 25s, stop: broker-b.slave}
require: [no-loss, progress]
expect:
  reordered: ">10"
  excused.queues-changed: ">10"
