about: The broker is killed after it has copied a committed message and before it has noted so. The check commits it again.
topics:
  payments: {queues: 2, type: transaction}
producers:
  till: {topic: payments, rate: 5/s, transaction: {commit: 90%, rollback: 10%}}
consumers:
  ledger: {topic: payments}
duration: 30s
steps:
  - {at: 10s, when: broker.committing, kill: broker-a-0, for: 2s}
require: [no-loss, transactions-resolve, transaction-isolation]
expect:
  excused.repeated-commit: ">0.9"
