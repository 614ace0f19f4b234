about: An operator's tools make every rarer request, and each answer is checked.
cluster:
  controllers: 1
  replicas: 2
  config: {recallMessageEnable: true}
topics: [orders]
duration: 30s
steps:
  - {at: 10s, errand: survey}
  - {at: 11s, errand: bad-requests}
  - {at: 12s, errand: topic-life}
  - {at: 13s, errand: request-reply}
  - {at: 14s, errand: recall}
  - {at: 15s, errand: pop}
expect:
  probe.store.topic-deleted: "=2"
  probe.broker.reply-pushed: "=1"
  probe.broker.timer-recalled: "=1"
  probe.broker.orderly-pop-blocked: ">0"
  probe.broker.pop-too-late: "=1"
