format: 1
scenario: "pause-just-after-a-call"
about: "A pause strikes a millisecond after a listener has returned, before its outcome is noted, so the call times out."
seed: 40237029
topics:
  payments: {queues: 1}
producers:
  payments-sender: {topic: payments, rate: 1/s, messages: 30}
consumers:
  payments-consumer: {topic: payments, client: {consumeTimeout: 1}}
duration: 91s
steps:
  - {at: 1.91s, pause: payments-consumer-0, for: 17.644s}
  - {at: 19.556s, pause: payments-consumer-0}
