about: A topic grows from five queues to ten while its consumer lags. Keys move, and new messages overtake old ones.
topics:
  accounts: {queues: 5, type: fifo}
producers:
  bank: {topic: accounts, rate: 10/s, keys: 10}
consumers:
  ledger: {topic: accounts, orderly: true, takes: 1s}
duration: 60s
steps:
  - {at: 20s, resize-topic: accounts, to: 10}
require: [no-loss, no-duplicates]
expect:
  reordered: ">20"
  excused.queues-changed: ">20"
