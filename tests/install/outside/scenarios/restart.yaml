about: The only broker is killed and comes back.
topics: [orders]
steps:
  - {at: 20s, kill: broker-a-0, for: 5s}
require: [no-loss]
expect: {acked: ">100"}
