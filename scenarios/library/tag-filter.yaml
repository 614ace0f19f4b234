about: Groups take messages by tag and by SQL92, across a broker crash. Aa and BB share a hash, so the client must tell them apart.
cluster:
  config: {enablePropertyFilter: true}
topics:
  events: {queues: 2}
producers:
  app: {topic: events, rate: 20/s, tags: [Aa, BB, c, d]}
consumers:
  tagged: {topic: events, filter: "Aa || c"}
  early: {topic: events, sql: "TAGS = 'd' AND n < 400"}
duration: 40s
steps:
  - {at: 25s, kill: broker-a-0, for: 2s}
require: [no-loss, no-phantoms]
expect:
  consumed: [">460", "<500"]
  probe.client.tag-mismatch: ">150"
