about: Commits are one-way, so nobody notices when ten are lost. The broker's check finds them.
topics:
  payments: {queues: 2, type: transaction}
producers:
  till: {topic: payments, rate: 5/s, transaction: {commit: 100%}}
consumers:
  ledger: {topic: payments}
duration: 30s
steps:
  - {at: 10s, lose-request: end-transaction, count: 10}
require: [no-loss, transactions-resolve, transaction-isolation]
expect:
  consumed: "=150"
  transaction_checks: ">9"
