about: A SYNC_MASTER's slave is killed, and later frozen. Sends time out meanwhile, and the slave catches up.
cluster:
  nameservers: 1
  groups: 1
  replicas: 2
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, count: 2, rate: 20/s, client: {sendMsgTimeout: 5000}}
consumers:
  billing: {topic: orders, count: 2, from: first}
duration: 60s
steps:
  - {at: 10s, kill: broker-a.slave, for: 10s}
  - {at: 35s, pause: broker-a.slave, for: 10s}
require: [no-loss, replicas-agree, progress]
expect:
  acked: ">1000"
  lost: "=0"
  probe.replication.slave-timed-out: ">100"
