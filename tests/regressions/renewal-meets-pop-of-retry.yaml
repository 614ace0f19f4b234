format: 1
scenario: "renewal-meets-pop-of-retry"
about: "A renewal took the name of the pop that had given it a retry."
seed: 2213552
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 10}
consumers:
  payments-consumer: {topic: payments, count: 2, kind: simple, fails: 100%, client: {popInvisibleTime: 5000}}
duration: 7s
