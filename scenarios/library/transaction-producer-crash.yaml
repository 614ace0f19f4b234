about: A producer dies with its transactions undecided. The broker asks the other member of its group, which answers for it.
topics:
  payments: {queues: 2, type: transaction}
producers:
  till: {topic: payments, count: 2, rate: 2/s, transaction: {commit: 80%, rollback: 20%, takes: 4s}}
consumers:
  ledger: {topic: payments}
duration: 90s
steps:
  - {at: 20s, kill: till-0}
require: [no-loss, transactions-resolve, transaction-isolation]
expect:
  transaction_checks: ">6"
  transactions_abandoned: "=0"
