"""The differential proof's steps that store messages."""

from typing import Any

from .codec import encode_batch_item
from .known import Row
from .pair import INSTANT_LEVELS
from .side import Answer
from .steps import TAGS, TOPICS, Run, log_offset, step
from .wire import (
    Code,
    Request,
    end_transaction,
    now_millis,
    producer_heartbeat,
    pull,
    send,
)

HOUR = 3_600_000


def properties(run: Run) -> dict[str, Any]:
    optional = {
        "TAGS": run.pick(*TAGS),
        "KEYS": " ".join(run.random.sample(["k1", "k2", "k3", "键"], run.pick(1, 1, 2))),
        "WAIT": run.pick("true", "true", "false"),
        "size": run.random.randrange(10),
        "region": run.pick("eu", "us", 'q"\\\n', ""),
        "urgent": run.pick("true", "false"),
    }
    chosen = {name: value for name, value in optional.items() if run.chance(0.7)}
    return {"UNIQ_KEY": f"U{next(run.numbers)}", **chosen}


def body(run: Run) -> bytes:
    size = run.random.randrange(1, 300) if run.chance(0.97) else run.pick(1, 20_000, 1 << 16)
    return b"." + run.random.randbytes(size - 1)


def send_one(run: Run, topic: str, more: dict[str, Any], **changes: Any) -> Answer:
    message = properties(run) | more
    header = {"queueId": run.queue(), "flag": run.pick(0, 7, -1), **changes}
    code = run.pick(Code.SEND, Code.SEND, Code.SEND_V1)
    # A timer's message near the size limit stops all of Apache's timers.
    most = 20_000 if any(name.startswith("TIMER_") for name in more) else None
    answer = run.ask(send(topic, body(run)[:most], message, code, **header))
    run.keys.append((topic, message["UNIQ_KEY"]))
    run.pair.settle(delays="DELAY" in more)
    return answer


@step(16)
def plain(run: Run) -> None:
    compressed = run.pick(0, 0, 0, 1, 0x101, 0x201, 0x301)  # LZ4, Zstandard and zlib last
    send_one(run, run.topic(), {}, sysFlag=compressed, defaultTopicQueueNums=run.pick(4, 2, 99))


@step(3)
def unusual(run: Run) -> None:
    topic = run.pick(*TOPICS)
    choices: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
        ("Single", {}, {"queueId": -1}),
        (topic, {"UNIQ_KEY": ""}, {}),
        (topic, {"POP_CK": "old", "CLUSTER": "other", "TRACE_ON": "false"}, {}),
        (topic, {"long": "x" * run.pick(30_000, 33_000)}, {}),
        (topic, {}, {"bornTimestamp": run.pick(0, -1, 2**63 - 1), "reconsumeTimes": 3}),
        ("Nowhere", {}, {"defaultTopic": run.pick("Nothing", "Single")}),
        (run.pick("a b", "../up", "x" * 128, "é"), {}, {}),
        (run.pick("SCHEDULE_TOPIC_XXXX", "RMQ_SYS_TRANS_HALF_TOPIC", "SELF_TEST_TOPIC"), {}, {}),
        (run.pick("RMQ_SYS_TRACE_TOPIC", "y" * 127, "BenchmarkTest"), {}, {}),
    ]
    topic, more, changes = run.pick(*choices)
    send_one(run, topic, more, **changes)


@step(0.5)
def refused_for_its_size(run: Run) -> None:
    run.ask(send("Single", bytes(run.pick(0, (1 << 16) + 1)), properties(run)))


@step(1)
def one_way(run: Run) -> None:
    end = run.pair.sides[0].client.max_offset("Single")
    request = send("Single", body(run), properties(run))
    request.one_way = True
    run.pair.post(request)
    run.pair.await_message("Single", end)
    run.ask(pull("Single", 0, end))


@step(3)
def batch(run: Run) -> None:
    items = b"".join(
        encode_batch_item(run.random.randbytes(20), own, run.pick(0, 5))
        for own in [properties(run) for _ in range(run.pick(1, 2, 5, 40))]
    )
    shared = run.pick({}, {"WAIT": "true"})
    topic = run.topic()
    if run.chance(0.3):  # kept apart, since Apache's later copies and its index take this id
        topic, shared = "Batches", {"UNIQ_KEY": f"B{next(run.numbers)}"}
    answer = run.ask(send(topic, items, shared, Code.SEND_BATCH, queueId=run.queue()))
    run.pair.settle()
    if topic == "Batches" and answer["code"] == 0:
        run.ask(pull(topic, int(answer["queueId"]), int(answer["queueOffset"])))


@step(2)
def delayed(run: Run) -> None:
    level = run.pick(-1, 0, 1, 2, INSTANT_LEVELS, INSTANT_LEVELS + 1, 99)
    more = run.pick({}, {}, {"TIMER_DELAY_SEC": 60}) if level > 0 else {}
    send_one(run, run.topic(), {"DELAY": level, **more})


@step(2)
def distant_timer(run: Run) -> None:
    timers: list[dict[str, Any]] = [
        {"TIMER_DELIVER_MS": now_millis() + run.pick(-HOUR, 3 * HOUR, 73 * HOUR)},
        {"TIMER_DELIVER_MS": (now_millis() + 3 * HOUR) // 1000 * 1000},
        {"TIMER_DELAY_SEC": run.pick(-5, 0, 10_000, 260_000, "soon")},
        {"TIMER_DELAY_MS": run.pick(0, 3 * HOUR)},
    ]
    topic = run.pick(*TOPICS)
    if "recallHandle" in send_one(run, topic, run.pick(*timers)) and run.chance(0.6):
        recall(run, run.pick(topic, topic, "Single", "Nowhere"))


def recall(run: Run, topic: str) -> None:
    handle = (lambda side: side.recall_handle) if run.chance(0.9) else run.pick("djE=", "!")
    run.ask(Request(Code.RECALL, {"producerGroup": "shop", "topic": topic, "recallHandle": handle}))
    run.pair.settle()


@step(0.3)
def near_timers(run: Run) -> None:
    """The first may be recalled. Nothing else is stored until the last has fired."""
    sides = run.pair.sides
    ends = [sides[0].client.max_offset(topic) for topic in ("Single", "Clock")]
    run.ask(send("Single", b"first", properties(run) | {"TIMER_DELAY_MS": 2_000}))
    if run.chance(0.5):
        recall(run, "Single")
    run.ask(send("Clock", b"last", properties(run) | {"TIMER_DELAY_MS": 2_500}))
    run.pair.await_message("Clock", ends[1])
    run.ask(pull("Single", 0, ends[0]))
    run.ask(pull("Clock", 0, ends[1]))


@step(3)
def prepare(run: Run) -> None:
    half = {"TRAN_MSG": "true", "PGROUP": "shop"}
    answer = send_one(run, run.pick(*TOPICS), half, sysFlag=run.pick(4, 5))
    if answer["code"] == 0:
        run.halves.append((int(answer["queueOffset"]), answer["msgId"][0][1]))


@step(3)
def end(run: Run) -> None:
    """A half may be ended twice, and then both deliver it twice."""
    if not run.halves:
        return
    queue_offset, rank = run.pick(*run.halves[-4:])
    request = end_transaction(queue_offset, log_offset(rank), run.pick(8, 8, 12))
    if run.chance(0.2):
        wrong = {"producerGroup": "other", "tranStateTableOffset": -1, "commitLogOffset": 1 << 40}
        request.fields.update([run.pick(*wrong.items())])
    request.fields["fromTransactionCheck"] = run.chance(0.2)
    run.ask(request)
    run.pair.settle()


@step(4)
def send_back(run: Run) -> None:
    if not run.stored:
        return
    fields = {
        "offset": log_offset(run.pick(*run.stored[-20:])) if run.chance(0.95) else 1 << 40,
        "group": run.group() if run.chance(0.95) else "no such group",
        "delayLevel": run.pick(0, 0, 0, 1, -1, 99),
        "originTopic": "Orders",
        **run.pick({}, {"maxReconsumeTimes": run.pick(0, 1, 2, 16)}),
    }
    run.ask(Request(Code.SEND_BACK, fields))
    run.pair.settle(delays=True)


@step(1.5)
def send_to_retry_topic(run: Run) -> None:
    # A lock, which lasts a minute by the clock, would send it to the dead letters.
    group = run.pick("billing", "shipping")
    times = {"reconsumeTimes": run.pick(0, 2, 3, 17), "maxReconsumeTimes": run.pick(None, 2)}
    send_one(run, f"%RETRY%{group}", {"DELAY": run.pick(1, 99)}, queueId=0, **times)


@step(1)
def reply(run: Run) -> None:
    asker = f"asker{next(run.numbers)}"
    run.ask(producer_heartbeat(asker), "asker")
    to = {"REPLY_TO_CLIENT": run.pick(asker, asker, "gone", "")}
    topic = "DefaultCluster_REPLY_TOPIC"
    code = run.pick(Code.REPLY, Code.REPLY_V1)
    run.ask(send(topic, body(run), properties(run) | to, code, reconsumeTimes=run.pick(0, 1)))
    run.pair.compare_heard()
    for side in run.pair.sides:
        side.client.close("asker")
    run.pair.settle()
    run.ask(pull(topic, 0, run.pair.sides[0].client.max_offset(topic) - 1))


@step(0.5)
def listed_sends(run: Run) -> None:
    """Each goes to a topic that no other step reads."""
    item = encode_batch_item(b"body", {"UNIQ_KEY": "listed"})
    cases = [
        (send("Misfits", item[:-3], {}, Code.SEND_BATCH), Row.BAD_BATCH, 1, 13),
        (send("Misfits", item * 2_000, {}, Code.SEND_BATCH), Row.BAD_BATCH, 1, 13),
        (send("Misfits", b".", {"DELAY": "soon"}), Row.BAD_DELAY, 1, 0),
        (send("rmq_sys_SYNC_BROKER_MEMBER_broker-a", b".", {}), Row.SYSTEM_SEND, 0, 16),
    ]
    run.pair.ask_differently(*run.pick(*cases))
    run.pair.settle()
