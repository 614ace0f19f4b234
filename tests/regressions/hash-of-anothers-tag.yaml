format: 1
scenario: "hash-of-anothers-tag"
about: "A member with SQL92 got a message whose tag has the hash of another member's."
seed: 2029701
cluster:
  config:
    enablePropertyFilter: true
topics:
  alerts: {queues: 4}
producers:
  alerts-producer: {topic: alerts, rate: 1/s, messages: 1, tags: ["Aa", "BB", "c"]}
consumers:
  alerts-reader: {topic: alerts, count: 2, sql: "NOT (n < 20.5) AND TAGS IS NOT NULL", members: {1: {filter: "BB"}}}
duration: 1s
