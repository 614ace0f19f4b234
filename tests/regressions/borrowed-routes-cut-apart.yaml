format: 1
scenario: "borrowed-routes-cut-apart"
about: "Two producers cut one borrowed route to different lengths."
seed: 2212528
topics:
  payments: {auto-create: true}
producers:
  payments-producer: {topic: payments, rate: 3/s, messages: 1, keys: 1}
  payments-sender: {topic: payments, rate: 2/s, messages: 1, keys: 1, client: {defaultTopicQueueNums: 1}}
consumers:
  payments-consumer: {topic: payments, orderly: true}
duration: 1s
