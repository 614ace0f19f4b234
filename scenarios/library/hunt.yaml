about: Everything at once. Each seed draws its own cluster, settings, workload and faults.
cluster: {vary: true}
topics: [orders, payments, alerts]
chaos: all
expect:
  acked: ">10"
  faults: ">1"
