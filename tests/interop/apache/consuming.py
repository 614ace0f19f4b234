"""The differential proof's steps that consumers take."""

import struct
from typing import Any

from .codec import decode_json
from .known import Row
from .producing import body, properties
from .steps import (
    BAD_SQL,
    GROUPS,
    LINKS,
    SQL_FILTERS,
    TAG_FILTERS,
    TOPICS,
    Run,
    step,
)
from .wire import Code, Request, pull, queue_of, send, wait_for

COMMITS, SUSPENDS, OWN_SUBSCRIPTION = 1, 2, 4


def java_hash(text: str) -> int:
    code = 0
    for (unit,) in struct.iter_unpack(">H", text.encode("utf-16-be")):
        code = (31 * code + unit) % 2**32
    return code - 2**32 * (code >> 31)


def subscription(run: Run, topic: str) -> dict[str, Any]:
    sql = run.chance(0.3)
    text = run.pick(*(SQL_FILTERS + BAD_SQL[:1] if sql else TAG_FILTERS))
    tags = [] if sql or text == "*" else [tag.strip() for tag in text.split("||")]
    return {
        "topic": topic,
        "subString": text,
        "expressionType": "SQL92" if sql else "TAG",
        "subVersion": next(run.numbers) if sql or run.chance(0.9) else 1,
        "tagsSet": tags,
        "codeSet": [java_hash(tag) for tag in tags],
    }


@step(22)
def pull_some(run: Run) -> None:
    group, topic, queue = run.group(), run.any_topic(), run.queue()
    end = run.pair.sides[0].client.max_offset(topic, queue) if topic in TOPICS else 3
    offset = run.pick(0, end, end + 1, -1, 2**62) if run.chance(0.2) else run.random.randint(0, end)
    flags = run.pick(0, OWN_SUBSCRIPTION, OWN_SUBSCRIPTION)
    # Apache would let this commit undo a reset.
    if run.chance(0.4) and (group, topic, queue) not in run.resets:
        flags |= COMMITS
    sql = run.chance(0.3)
    request = pull(
        topic,
        queue if run.chance(0.98) else -1,
        offset,
        consumerGroup=group if run.chance(0.98) else "no such group",
        sysFlag=flags,
        commitOffset=run.random.randint(0, end),
        maxMsgNums=run.pick(32, 32, 1, 3, 100, 0),
        subscription=run.pick(*(SQL_FILTERS if sql else (*TAG_FILTERS, "", "||"))),
        expressionType="SQL92" if sql else "TAG",
        subVersion=0 if run.chance(0.9) else 2**60,
    )
    request.code = run.pick(Code.PULL, Code.PULL, Code.LITE_PULL)
    answer = run.ask(request)
    if answer["code"] == 21:
        run.resets.discard((group, topic, queue))
    if not topic.startswith("Passing"):
        run.stored += [record["log_offset"] for record in answer.get("records", [])[-2:]]


@step(1)
def held_pull(run: Run) -> None:
    end = run.pair.sides[0].client.max_offset("Single")
    flags = SUSPENDS | OWN_SUBSCRIPTION
    request = pull("Single", 0, end, sysFlag=flags, suspendTimeoutMillis=60_000)
    held = run.pair.post(request)
    run.pair.mark()
    run.ask(send("Single", body(run), properties(run)))
    run.pair.collect(request, held)
    run.pair.settle()


@step(5)
def commit(run: Run) -> None:
    group = run.group() if run.chance(0.95) else "stranger"
    offset = run.pick(0, 1, 2, 5, 20, -1, 2**40)
    fields = {"consumerGroup": group, **queue_of(run.any_topic(), run.queue())}
    run.ask(Request(Code.UPDATE_OFFSET, {**fields, "commitOffset": offset}))


@step(5)
def query_offset(run: Run) -> None:
    fields = {
        "consumerGroup": run.pick(*GROUPS, "stranger"),
        **queue_of(run.any_topic(), run.queue()),
    }
    zero = run.pick({}, {"setZeroIfNotFound": run.chance(0.5)})
    run.ask(Request(Code.QUERY_OFFSET, fields | zero))


@step(5)
def heartbeat(run: Run) -> None:
    link = run.pick(*LINKS)
    consumers: list[dict[str, Any]] = [
        {
            "groupName": group,
            "consumeType": run.pick("CONSUME_PASSIVELY", "CONSUME_ACTIVELY"),
            "messageModel": "BROADCASTING" if run.chance(0.15) else "CLUSTERING",
            "consumeFromWhere": "CONSUME_FROM_"
            + run.pick("FIRST_OFFSET", "LAST_OFFSET", "TIMESTAMP"),
            "subscriptionDataSet": [
                subscription(run, topic)
                for topic in (*TOPICS, f"%RETRY%{group}")
                if run.chance(0.8)
            ],
        }
        for group in run.random.sample(GROUPS, run.pick(0, 1, 1, 2))
    ]
    beat = {
        "clientID": f"client-{link}",
        "consumerDataSet": consumers,
        "producerDataSet": run.pick([], [{"groupName": "till"}]),
        "heartbeatFingerprint": run.pick(0, 0, 11, 12),
    }
    run.ask(Request(Code.HEARTBEAT, {}, beat), link)
    if beat["heartbeatFingerprint"] and run.chance(0.5):
        for consumer in consumers:
            consumer["subscriptionDataSet"] = []
        beat["withoutSub"] = True
        run.ask(Request(Code.HEARTBEAT, {}, beat), link)
    run.pair.compare_heard()


def _is_listed(run: Run, group: str, link: str) -> bool:
    """On either side."""
    asked = Request(Code.CONSUMER_LIST, {"consumerGroup": group})
    answers = [side.client.call(asked) for side in run.pair.sides]
    return any(
        a.code == 0 and f"client-{link}" in decode_json(a.body)["consumerIdList"] for a in answers
    )


@step(1)
def unregister(run: Run) -> None:
    link, group = run.pick(*LINKS), run.group()
    groups = run.pick({"consumerGroup": group}, {"consumerGroup": group}, {"producerGroup": "till"})
    run.ask(Request(Code.UNREGISTER_CLIENT, {"clientID": f"client-{link}", **groups}), link)
    run.pair.compare_heard()


@step(0.5)
def disconnect(run: Run) -> None:
    hang_up(run, run.pick(*LINKS))


def hang_up(run: Run, link: str) -> None:
    for side in run.pair.sides:
        side.client.close(link)
    wait_for("a client to go", lambda: not any(_is_listed(run, group, link) for group in GROUPS))
    run.pair.ask_patiently(Request(Code.PRODUCER_CONNECTIONS, {"producerGroup": "till"}), "main")
    run.pair.compare_heard(patiently=True)


@step(3)
def members(run: Run) -> None:
    code = run.pick(Code.CONSUMER_LIST, Code.CONSUMER_CONNECTIONS, Code.PRODUCER_CONNECTIONS)
    run.ask(Request(code, {"consumerGroup": run.group(), "producerGroup": "till"}))


@step(1)
def ask_member(run: Run) -> None:
    fields: dict[str, Any] = {
        "consumerGroup": run.group(),
        "clientId": f"client-{run.pick(*LINKS)}",
    }
    if run.stored and run.chance(0.5):
        rank = run.pick(*run.stored)
        run.ask(Request(Code.GROUP_CONFIG, {"group": fields["consumerGroup"]}))  # creates it
        run.ask(
            Request(Code.CONSUME_DIRECTLY, fields | {"msgId": lambda side: side.offset_id(rank)})
        )
    else:
        run.ask(Request(Code.RUNNING_INFO, fields))
    run.pair.compare_heard()


@step(1)
def check_subscription(run: Run) -> None:
    checked = subscription(run, "Orders")
    if run.chance(0.3):
        checked |= {"expressionType": "SQL92", "subString": run.pick(*BAD_SQL)}
    asked = {"clientId": "client", "group": run.group(), "subscriptionData": checked}
    run.ask(Request(Code.CHECK_SUBSCRIPTION, {}, asked))


@step(0.7)
def locks(run: Run) -> None:
    """All are given back, since a lock that is kept expires by the clock."""
    queues = [{"brokerName": "broker-a", **queue_of("Orders", queue)} for queue in range(4)]

    def ask(code: Code, client: str, chosen: list[dict[str, Any]]) -> None:
        run.ask(Request(code, {}, {"consumerGroup": "search", "clientId": client, "mqSet": chosen}))

    for _ in range(6):
        chosen = run.random.sample(queues, run.random.randint(0, 3))
        ask(run.pick(Code.LOCK, Code.LOCK, Code.UNLOCK), run.pick("a", "b"), chosen)
    run.ask(send("%RETRY%search", body(run), properties(run)))  # a dead letter, under a lock
    run.pair.settle()
    for client in "ab":
        ask(Code.UNLOCK, client, queues)


@step(0.3)
def listed_consuming(run: Run) -> None:
    if run.chance(0.5):
        request = pull("Fence", 0, 0, expressionType="SQL92", subscription=run.pick(*BAD_SQL))
        run.pair.ask_differently(request, Row.BAD_SQL, 0, 23)
        return
    consumer = {"groupName": "misfit", "messageModel": "CLUSTERING"}
    beat = {
        "clientID": "misfit",
        "consumerDataSet": [consumer],
        "heartbeatFingerprint": 1,
        "withoutSub": True,
    }
    answers = run.pair.ask_each(Request(Code.HEARTBEAT, {}, beat), "misfit")
    assert [answer["IS_SUB_CHANGE"] for answer in answers] == ["false", "true"], answers
    run.pair.sides[0].excused[Row.BRIEF_HEARTBEAT] += 1
    run.ask(
        Request(Code.UNREGISTER_CLIENT, {"clientID": "misfit", "consumerGroup": "misfit"}), "misfit"
    )
    run.pair.compare_heard()
