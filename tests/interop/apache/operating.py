"""The differential proof's steps that an operator takes, at the broker and the nameserver."""

from typing import Any

from .known import Row
from .steps import GROUPS, TOPICS, Run, log_offset, step
from .wire import Code, Request, create_topic, now_millis, pull, queue_of, send

ATTRIBUTES = (
    "+message.type=FIFO",
    "+message.type=DELAY,+reserve.time=48",
    "-message.type",
    "-reserve.time",
    "+message.type=MIXED",
    "+message.type=ODD",
    "+queue.type=SimpleCQ",
    "+colour=red",
    "message.type",
)


def moment(run: Run) -> int:
    return run.pick(0, 2**62, *run.pair.marks[-8:], run.pick(*run.pair.marks))


def ask_namesrv(run: Run, code: Code, **fields: object) -> None:
    run.pair.ask_patiently(Request(code, fields), "namesrv")


@step(2)
def mark_time(run: Run) -> None:
    run.pair.mark()


@step(2.5)
def change_topic(run: Run) -> None:
    topic = run.pick(*TOPICS, run.passing_topic(), run.passing_topic())
    changes: dict[str, Any] = {
        "writeQueueNums": run.pick(2, 3, 4),
        "perm": run.pick(*[6] * 8, 2, 4),
    }
    if run.chance(0.4):
        changes["attributes"] = run.pick(*ATTRIBUTES)
    if topic not in TOPICS:
        changes["order"] = run.chance(0.3)
        changes["topicSysFlag"] = run.pick(0, 0, 1)
        changes["topicFilterType"] = run.pick("SINGLE_TAG", "SINGLE_TAG", "MULTI_TAG", "ODD")
    if run.chance(0.1):
        topic = run.pick("TBW102", "broker-a", "DefaultCluster", "rmq_sys_x", "a b", "x" * 128)
    run.ask(create_topic(topic, run.pick(3, 4, 4, 5, 1), **changes))
    ask_namesrv(run, Code.ROUTE, topic=topic)


@step(0.7)
def delete_topic(run: Run) -> None:
    topic = run.passing_topic() if run.chance(0.8) else run.pick("Nowhere", "BenchmarkTest", "a b")
    ask_namesrv(run, Code.ROUTE, topic=topic)  # no registration is then on its way
    if run.ask(Request(Code.DELETE_TOPIC, {"topic": topic}))["code"] == 0:
        cluster = run.pick({}, {"clusterName": "DefaultCluster"})
        run.ask(Request(Code.DELETE_ROUTE, {"topic": topic, **cluster}), "namesrv")
    ask_namesrv(run, Code.ROUTE, topic=topic)


@step(1.5)
def change_group(run: Run) -> None:
    config = {
        "groupName": run.group(),
        "consumeEnable": run.chance(0.9),
        "consumeBroadcastEnable": run.chance(0.7),
        "consumeMessageOrderly": run.chance(0.3),
        "consumeFromMinEnable": run.chance(0.5),
        "retryMaxTimes": run.pick(1, 2, 16),
        "retryQueueNums": run.pick(1, 1, 1, 1, 0),  # among more, a broker chooses at random
        "groupSysFlag": run.pick(0, 0, 2),
        "whichBrokerWhenConsumeSlowly": run.pick(1, 2),
    }
    run.ask(Request(Code.SET_GROUP, {}, config))


@step(0.5)
def delete_group(run: Run) -> None:
    run.ask(Request(Code.DELETE_GROUP, {"groupName": run.group(), "cleanOffset": run.chance(0.5)}))


@step(1.5)
def reset_offsets(run: Run) -> None:
    group, topic = run.pick(*GROUPS, "stranger"), run.pick(*TOPICS, "Nowhere")
    fields = {
        "group": group,
        "topic": topic,
        "timestamp": run.pick(-1, moment(run)),
        "isForce": True,
    }
    one = {"queueId": run.pick(-1, 0, 1), **run.pick({}, {"offset": run.pick(-1, 0, 2, 10**6)})}
    run.ask(Request(Code.RESET_OFFSETS, fields | run.pick({}, one)))
    run.resets |= {(group, topic, queue) for queue in range(5)}


@step(5)
def about_a_queue(run: Run) -> None:
    code = run.pick(
        Code.MAX_OFFSET, Code.MIN_OFFSET, Code.EARLIEST_TIME, *[Code.SEARCH_BY_TIME] * 3
    )
    fields = queue_of(run.topic() if run.chance(0.95) else "Nowhere", run.queue())
    boundary = run.pick({}, {"boundaryType": "LOWER"}, {"boundaryType": "UPPER"})
    run.ask(Request(code, {**fields, "timestamp": moment(run), **boundary}))


@step(3)
def query_by_key(run: Run) -> None:
    topic, key = run.pick(*TOPICS), run.pick("k1", "k2", "键", "absent")
    if run.keys and run.chance(0.5):
        topic, key = run.pick(*run.keys)
    # Apache's index knows times only to the second.
    begin, end = run.pick(*[(0, 2**62)] * 5, (0, 1), (now_millis() + 60_000, 2**62))
    fields = {"topic": topic, "key": key, "maxNum": run.pick(1, 5, 32, 100)}
    span = {"beginTimestamp": begin, "endTimestamp": end, "_UNIQUE_KEY_QUERY": run.chance(0.3)}
    if not topic.startswith("Passing"):
        run.ask(Request(Code.QUERY_BY_KEY, fields | span))


@step(2)
def view_by_id(run: Run) -> None:
    ranks = run.stored + [rank for _, rank in run.halves]
    offset = log_offset(run.pick(*ranks)) if ranks and run.chance(0.9) else run.pick(1 << 40, -1)
    run.ask(Request(Code.VIEW_BY_ID, {"offset": offset}))


@step(4)
def statistics(run: Run) -> None:
    group, topic = run.group(), run.any_topic()
    topics = run.pick({}, {"topic": topic}, {"topicList": "Orders;Audit"})
    requests = [
        Request(Code.TOPIC_STATS, {"topic": topic}),
        Request(Code.CONSUME_STATS, {"consumerGroup": group, **topics}),
        Request(Code.TOPIC_CONFIG, {"topic": topic}),
        Request(Code.GROUP_CONFIG, {"group": run.pick(group, "no such group")}),
        Request(Code.TOPICS_OF_GROUP, {"group": group}),
        Request(Code.GROUPS_OF_TOPIC, {"topic": run.pick("Single", run.passing_topic())}),
    ]
    run.ask(run.pick(*requests))


@step(0.5)
def whole_tables(run: Run) -> None:
    for code in (Code.ALL_TOPICS, Code.ALL_GROUPS, Code.ALL_OFFSETS, Code.SYSTEM_TOPICS):
        run.ask(Request(code))


@step(2)
def routes(run: Run) -> None:
    code = run.pick(
        Code.ROUTE, Code.ROUTE, Code.CLUSTERS, Code.ROUTED_TOPICS, Code.TOPICS_OF_CLUSTER
    )
    ask_namesrv(run, code, topic=run.any_topic(), cluster=run.pick("DefaultCluster", "Other"))


@step(1)
def values(run: Run) -> None:
    code = run.pick(Code.PUT_VALUE, Code.GET_VALUE, Code.DELETE_VALUE, Code.LIST_VALUES)
    fields = {
        "namespace": run.pick("a", "b"),
        "key": run.pick("x", "y"),
        "value": run.pick("1", "é"),
    }
    run.ask(Request(code, fields), "namesrv")


@step(0.4)
def other_brokers(run: Run) -> None:
    """These are only names, and nobody connects to them. They leave before they can expire."""
    brokers: list[dict[str, object]] = [
        {
            "clusterName": "Other",
            "brokerName": "broker-z",
            "brokerId": number,
            "brokerAddr": f"127.0.0.1:{1 + 2 * number}",
        }
        for number in (0, 1)
    ]
    for _ in range(10):
        _act_as(run, run.pick(brokers[0], *brokers))
    for broker in brokers:
        run.ask(Request(Code.UNREGISTER_BROKER, broker), "namesrv")
        ask_namesrv(run, Code.GROUP_MEMBERS, **broker)


def _act_as(run: Run, broker: dict[str, object]) -> None:
    version = {"counter": run.pick(1, 2), "stateVersion": 0, "timestamp": 1}
    queues = run.pick(2, 8)
    table = {
        name: {"topicName": name, "readQueueNums": queues, "writeQueueNums": queues, "perm": 6}
        for name in run.random.sample(["Orders", "Far", "Wide"], 2)
    }
    wrapped = {"topicConfigSerializeWrapper": {"dataVersion": version, "topicConfigTable": table}}
    more = {"haServerAddr": "127.0.0.1:2", "compressed": False, "bodyCrc32": run.pick(0, 0, 0, 5)}
    register = Request(
        Code.REGISTER_BROKER, {**broker, **more, "enableActingMaster": False}, wrapped
    )
    others = [
        Request(Code.UNREGISTER_BROKER, broker),
        Request(Code.QUERY_DATA_VERSION, broker, version),
        Request(run.pick(Code.WIPE_WRITE_PERMISSION, Code.ADD_WRITE_PERMISSION), broker),
        Request(Code.DELETE_ROUTE, {"topic": run.pick("Far", "Orders"), "clusterName": "Other"}),
    ]
    run.ask(run.pick(register, register, register, *others), "namesrv")
    ask_namesrv(run, Code.GROUP_MEMBERS, **broker)
    ask_namesrv(run, Code.ROUTE, topic=run.pick("Orders", "Far", "Wide"))


@step(1.5)
def malformed(run: Run) -> None:
    damaged = run.pick(pull("Single", 0, 0), send("Single", b".", {}), send("Single", b".", {}))
    name = run.pick(*(("queueOffset", "topic") if damaged.code == Code.PULL else "efg"))
    if name == "topic" or run.chance(0.5):
        del damaged.fields[name]
    else:
        damaged.fields[name] = run.pick("", "1.5", "9" * 20)
    garbled = Request(run.pick(Code.HEARTBEAT, Code.LOCK, Code.SET_GROUP), {}, b'{"a":[')
    run.ask(run.pick(damaged, damaged, garbled, Request(Code.UNKNOWN)))
    run.ask(Request(Code.UNKNOWN), "namesrv")


@step(0.5)
def listed_operating(run: Run) -> None:
    choice = run.pick(Row.QUEUE_COUNT, Row.MISSING_FIELD, Row.GROUPS_OF_TOPIC)
    if choice == Row.QUEUE_COUNT:
        run.pair.ask_differently(create_topic("Misfits", run.pick(-1, 70_000)), choice, 0, 1)
        run.ask(create_topic("Misfits", 1))
    elif choice == Row.MISSING_FIELD:
        run.pair.ask_differently(send("Misfits", b".", {}, producerGroup=None), choice, 0, 1)
        run.pair.settle()
    else:
        topic = run.pick(*TOPICS)
        answers = run.pair.ask_each(Request(Code.GROUPS_OF_TOPIC, {"topic": topic}))
        apache, ours = (set(answer["body"]["groupList"]) for answer in answers)
        assert apache - {topic} <= ours <= apache | set(GROUPS), (apache, ours)
        run.pair.sides[0].excused[choice] += apache != ours
