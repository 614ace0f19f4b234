"""The scenarios that the benchmark times. docs/performance.md defines them in words."""

from collections.abc import Callable, Mapping
from typing import Any

Keys = Mapping[str, Any]


def scenario(
    duration: str = "1m",
    cluster: Keys | None = None,
    topic: Keys | None = None,
    producer: Keys | None = None,
    consumer: Keys | None = None,
    **rest: object,
) -> Keys:
    """One broker, 4 queues, 2 producers at 100 messages a second and 2 push consumers."""
    return {
        "cluster": cluster or {},
        "topics": {"orders": topic or {"queues": 4}},
        "producers": {"shop": {"count": 2, "rate": "100/s", **(producer or {})}},
        "consumers": {"billing": {"count": 2, **(consumer or {})}},
        "duration": duration,
        **rest,
    }


SYNC_MASTER = {"replicas": 2, "config": {"brokerRole": "SYNC_MASTER", "inSyncReplicas": 2}}
CONTROLLED = {"controllers": 3, "replicas": 3, "config": {"allAckInSyncStateSet": True}}
SMALL_SEGMENTS = {"replicas": 2, "config": {"mappedFileSizeCommitLog": 1 << 20}}
SIMPLE = {"kind": "simple"}
FOUR = {"count": 4}

STANDARD_SECONDS = 300
STANDARD = scenario(
    f"{STANDARD_SECONDS}s",
    {"nameservers": 2, "groups": 2, "replicas": 2},
    producer={**FOUR, "rate": "5/s"},
    consumer=FOUR,
    chaos=["kill", "power-loss", "partition"],
)
FIREHOSE = scenario(
    "10s", SYNC_MASTER, {"queues": 8}, {"count": 32, "rate": "500/s", "size": "1KiB"}, FOUR
)


def idle(duration: str, cluster: Keys | None = None, consumer: Keys | None = None) -> Keys:
    """A message a minute, in segments so small that retention has some to delete."""
    cluster = cluster or {}
    config = {**cluster.get("config", {}), "mappedFileSizeCommitLog": 65536}
    return scenario(
        duration,
        {**cluster, "config": config},
        producer={"count": 1, "rate": "1/min"},
        consumer={"count": 1, **(consumer or {})},
    )


def losses(minutes: int) -> Keys:
    """Random faults, among them power losses that take what `require` allows none to."""
    away = {"at": "0s", "stop": "billing-0"}
    cuts = [{"at": f"{at}s", "power-loss": "broker-a-0", "for": "2s"} for at in (20, 40)]
    return scenario(
        f"{minutes}m",
        {"replicas": 2},
        consumer={"count": 1},
        steps=[away, *cuts],
        chaos=["kill", "power-loss", "partition", "pause"],
        require=["no-loss"],
    )


BRIEF_LOSS = scenario(
    "2s",
    producer={"count": 1, "rate": "10/s"},
    steps=[{"at": "0s", "stop": "billing-0"}, {"at": "1.5s", "wipe-disk": "broker-a-0"}],
    consumer={"count": 1},
    require=["no-loss"],
)

# What the disk holds for each of `messages`: its record, and its entries in a queue and the index.
STORED_BYTES = 227 + 20 + 20


def messages(count: int, **keys: Any) -> Keys:
    producer = {"count": 10, "rate": "1000/s", "size": "16B", **keys.pop("producer", {})}
    return scenario(f"{count // 10}ms", producer=producer, **keys)


def queues(count: int, consumer: Keys | None = None) -> Keys:
    return scenario(topic={"queues": count}, consumer=consumer)


def brokers(count: int, cluster: Keys | None = None) -> Keys:
    return scenario(cluster={**(cluster or {}), "groups": count})


def clients(count: int, consumer: Keys | None = None) -> Keys:
    """Half of them produce, a message a second each."""
    half = {"count": count // 2}
    return scenario(
        topic={"queues": 100},
        producer={**half, "rate": "1/s"},
        consumer=half | {**(consumer or {})},
    )


def everything(count: int) -> Keys:
    """So many brokers, of which each client talks to all."""
    return {
        **clients(4 * count),
        "cluster": {"groups": count},
        "topics": {"orders": {"queues": 20}},
    }


def topics(count: int) -> Keys:
    """Each has a producer and a consumer."""
    return {"topics": [f"topic{n}" for n in range(count)], "duration": "10s"}


def troubled(minutes: int, cluster: Keys) -> Keys:
    """In each minute, the master is killed or loses power, and a consumer is killed."""
    steps = []
    for n in range(minutes):
        fault = "power-loss" if n % 2 else "kill"
        steps.append({"at": f"{n}m5s", fault: "broker-a.master", "for": "15s"})
        steps.append({"at": f"{n}m35s", "kill": "billing-0", "for": "5s"})
    return scenario(f"{minutes}m", cluster, producer={"rate": "1/s"}, steps=steps)


def body(size: str, rate: str) -> Keys:
    # Compressed, a large body would be a small one on the wire and on disk.
    client = {"compressMsgBodyOverHowmuch": 8 << 20}
    return scenario(producer={"size": size, "rate": rate, "client": client})


def restarts(count: int, fault: str) -> Keys:
    """The broker stores 50,000 messages and its offsets, and then recovers so many times."""
    steps = [{"at": f"{30 + 2 * n}s", fault: "broker-a-0", "for": "1s"} for n in range(count)]
    return scenario("4m", producer={"rate": "5000/s", "messages": 25_000}, steps=steps)


FEATURES: Mapping[str, Keys] = {
    "`plain`": scenario(),
    "async sends": scenario(producer={"send": "async"}),
    "one-way sends": scenario(producer={"send": "oneway"}),
    "batches of 32": scenario(producer={"batch": 32}),
    "binary headers": scenario(
        producer={"client": {"serializeType": "ROCKETMQ"}},
        consumer={"client": {"serializeType": "ROCKETMQ"}},
    ),
    "FIFO messages, orderly consumers": scenario(producer={"keys": 16}, consumer={"orderly": True}),
    "delay levels": scenario(producer={"delay-level": 3}),
    "timer messages": scenario(producer={"delay": "90s"}),
    "transactions, a tenth checked": scenario(producer={"transaction": {"unknown": "10%"}}),
    "tag filter": scenario(producer={"tags": ["a", "b"]}, consumer={"filter": "a || b"}),
    "SQL filter": scenario(
        cluster={"config": {"enablePropertyFilter": True}}, consumer={"sql": "n >= 0"}
    ),
    "retries, a fifth failing": scenario(consumer={"fails": "20%"}),
    "dead letters, a fifth": scenario(consumer={"fails": "20%", "max-retries": 0}),
    "broadcasting": scenario(consumer={"model": "broadcasting"}),
    "pull consumers": scenario(consumer={"kind": "pull"}),
    "pop": scenario(consumer=SIMPLE),
    "pop, a fifth failing": scenario(consumer={**SIMPLE, "fails": "20%"}),
    "RocketMQ 4.9": scenario(cluster={"rocketmq": 4.9}),
    "SYNC_FLUSH": scenario(cluster={"config": {"flushDiskType": "SYNC_FLUSH"}}),
    "ASYNC_MASTER and a slave": scenario(cluster={"replicas": 2}),
    "SYNC_MASTER and a slave": scenario(cluster=SYNC_MASTER),
    "controller mode, 3 replicas": scenario(cluster=CONTROLLED),
    "controller mode, a failover": scenario(
        cluster=CONTROLLED, steps=[{"at": "20s", "kill": "broker-a.master", "for": "20s"}]
    ),
}

SIZES: Mapping[str, Keys] = {
    "16 B bodies": body("16B", "100/s"),
    "64 KiB bodies": body("64KiB", "10/s"),
    "4 MiB bodies": body("4MiB", "10/min"),
    "64 KiB bodies, compressed": scenario(producer={"size": "64KiB", "rate": "10/s"}),
    "1 queue": queues(1),
}

IDLE: Mapping[str, Keys] = {
    "an idle week": idle("7d"),
    "an idle day of pop": idle("1d", consumer=SIMPLE),
    "an idle day of SYNC_MASTER": idle("1d", SYNC_MASTER),
    "an idle day of controller mode": idle("1d", CONTROLLED),
    "an idle hour of 1,000 queues": {**idle("1h"), "topics": {"orders": {"queues": 1000}}},
    "an idle hour of 50 brokers": idle("1h", {"groups": 50}),
}

START_UP: Mapping[str, Keys] = {
    "a whole run of 1 s, with 1 broker": scenario("1s", producer={"rate": "1/s"}),
    "the same, with 50 brokers and 200 clients": {**everything(50), "duration": "1s"},
}

# What grows, its smaller count, and the scenario for a count.
GROWTH: Mapping[str, tuple[int, Callable[[int], Keys]]] = {
    "messages": (20_000, messages),
    "popped messages": (5_000, lambda n: messages(n, consumer=SIMPLE)),
    "timer messages": (5_000, lambda n: messages(n, producer={"delay": "1h"})),
    "transactions": (5_000, lambda n: messages(n, producer={"transaction": {"unknown": "10%"}})),
    "minutes of faults": (30, lambda n: troubled(n, {"replicas": 2})),
    "minutes of faults, in 1 MiB segments": (30, lambda n: troubled(n, SMALL_SEGMENTS)),
    "minutes of faults in controller mode": (30, lambda n: troubled(n, CONTROLLED)),
    "topics": (20, topics),
    "queues": (100, queues),
    "queues under pop": (100, lambda n: queues(n, SIMPLE)),
    "brokers": (5, brokers),
    "groups of 3 in controller mode": (2, lambda n: brokers(n, CONTROLLED)),
    "clients": (20, clients),
    "clients under pop": (20, lambda n: clients(n, SIMPLE)),
}
