"""One maker's broker opens the store that the other's has left, with work still pending in it."""

import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from .clusters import (
    PATIENT,
    SMALL_FILES,
    commit,
    committed,
    expect,
    find_by_key,
    other,
    read_queue,
    retry_limit,
)
from .codec import Record, decode_json, decode_records, encode_batch_item
from .servers import Maker, Server, broker, nameserver
from .wire import (
    Client,
    Code,
    Request,
    create_topic,
    end_transaction,
    log_offset_of,
    producer_heartbeat,
    queue_of,
    send,
    wait_for,
)

PENDING_SECONDS = 75  # long enough for a stop and a start
CONF = {
    **SMALL_FILES,
    **PATIENT,
    "messageDelayLevel": f"1s {PENDING_SECONDS}s",
    "flushConsumerOffsetInterval": 500,
    "flushDelayOffsetInterval": 500,
}
NO_CHECKS = {"transactionCheckInterval": 86_400_000, "transactionTimeOut": 86_400_000}
QUICK_CHECKS = {"transactionCheckInterval": 5_000, "transactionTimeOut": 1_000}
COMMIT, ROLLBACK = 8, 12


@dataclass
class Left:
    """What the first broker stored."""

    queues: list[list[Record]]
    pending_since: int  # by the store's clock


def _bodies(client: Client, topic: str) -> list[bytes]:
    return [record.body for record in read_queue(client, topic)]


def _prepare(client: Client, body: bytes, outcome: int | None) -> None:
    half = {"TRAN_MSG": "true", "PGROUP": "shop", "UNIQ_KEY": body.decode()}
    sent = client.must(send("Payments", body, half, sysFlag=4)).fields
    if outcome is not None:
        client.must(
            end_transaction(int(sent["queueOffset"]), log_offset_of(sent["msgId"]), outcome)
        )


def _fill(client: Client) -> Left:
    client.must(create_topic("Orders", 3, attributes="+message.type=FIFO"))
    for number in range(200):
        properties = {"KEYS": f"key{number} all", "TAGS": "red", "UNIQ_KEY": f"id{number}"}
        client.must(send("Orders", bytes(1 + 9 * number), properties, queueId=number % 3))
    items = b"".join(encode_batch_item(b"item", {"UNIQ_KEY": f"item{n}"}) for n in range(4))
    client.must(send("Orders", items, {}, Code.SEND_BATCH))
    commit(client, "billing", "Orders", 7)
    for body, outcome in ((b"committed", COMMIT), (b"rolled-back", ROLLBACK), (b"open", None)):
        _prepare(client, body, outcome)
    client.must(send("Delays", b"done", {"DELAY": 1}))
    client.must(send("Timers", b"done", {"TIMER_DELAY_SEC": 1}))
    wait_for("the first delays", lambda: _bodies(client, "Delays") and _bodies(client, "Timers"))
    time.sleep(12)  # by when each has saved its offsets, progress and transactions' outcomes
    since = time.time_ns() // 1_000_000
    client.must(send("Delays", b"pending", {"DELAY": 2}))
    client.must(send("Timers", b"pending", {"TIMER_DELAY_SEC": PENDING_SECONDS}))
    return Left([read_queue(client, "Orders", queue) for queue in range(3)], since)


def _expect_indexed(client: Client, key: str, record: Record) -> None:
    wait_for(f"the index to find {key}", lambda: record in find_by_key(client, "Orders", key), 30)


def _expect_kept(client: Client, left: Left) -> None:
    expect("the messages", [read_queue(client, "Orders", q) for q in range(3)], left.queues)
    expect("their count", sum(map(len, left.queues)) >= 204, True)
    config = decode_json(client.must(Request(Code.TOPIC_CONFIG, {"topic": "Orders"})).body)
    expect(
        "the topic", (config["readQueueNums"], config["attributes"]), (3, {"message.type": "FIFO"})
    )
    expect("the group's offset", committed(client, "billing", "Orders"), "7")
    expect("the group's settings", retry_limit(client, "billing"), 3)
    for number in (0, 100, 199):
        record = left.queues[number % 3][number // 3]
        for key in (f"key{number}", f"id{number}"):
            _expect_indexed(client, key, record)
        viewed = client.must(Request(Code.VIEW_BY_ID, {"offset": record.log_offset}))
        expect("a look-up by id", list(decode_records(viewed.body)), [record])
    first = client.must(Request(Code.SEARCH_BY_TIME, {**queue_of("Orders"), "timestamp": 0}))
    expect("a search by time", first.fields["offset"], "0")
    end = len(left.queues[0])
    sent = client.must(send("Orders", b"more", {"KEYS": f"more{end}"}))
    expect("the next offset", sent.fields["queueOffset"], str(end))
    wait_for("a new key", lambda: find_by_key(client, "Orders", f"more{end}"))
    left.queues[0] = read_queue(client, "Orders")


def _finish_transaction(client: Client) -> None:
    def is_asked() -> bool:
        client.must(producer_heartbeat("till"))
        return bool(client.heard)

    wait_for("a transaction's check", is_asked)
    check = client.heard[0][1].fields
    client.must(
        end_transaction(int(check["tranStateTableOffset"]), check["commitLogOffset"], COMMIT)
    )
    wait_for("its message", lambda: len(_bodies(client, "Payments")) > 1)


def _expect_finished(client: Client, left: Left, timers: list[bytes]) -> None:
    for topic, wanted in (("Delays", [b"done", b"pending"]), ("Timers", timers)):
        wait_for(f"what was pending in {topic}", lambda: b"pending" in _bodies(client, topic))  # noqa: B023
        records = read_queue(client, topic)
        expect(topic, [record.body for record in records], wanted)
        waited = records[-1].store_time - left.pending_since
        expect(f"a wait of {waited} ms to be enough", waited >= (PENDING_SECONDS - 1) * 1000, True)
    checked = {record.body for _, check in client.heard for record in decode_records(check.body)}
    expect("the checked transactions", checked, {b"open"})
    expect("the transactions", _bodies(client, "Payments"), [b"committed", b"open"])


def _hand_over(server: Server, client: Client, clean: bool) -> None:
    client.close()
    if clean:
        server.stop()
    else:
        server.kill()
    server.maker = other(server.maker)
    server.conf |= QUICK_CHECKS
    server.start()


def open_other_store(maker: Maker, folder: Path, clean: bool) -> None:
    """`maker` takes the store over, finishes what was pending, and hands it back."""
    with (
        nameserver("hotfire", folder / "namesrv") as namesrv,
        broker(other(maker), folder / "broker", namesrv.address, CONF | NO_CHECKS) as server,
        closing(Client(server.port)) as client,
    ):
        left = _fill(client)
        _hand_over(server, client, clean)
        _expect_kept(client, left)
        _finish_transaction(client)
        # Only a clean stop tells Apache which timers have fired. docs/fidelity.md lists it.
        repeats = maker == "apache" and not clean
        timers = [b"done"] * (1 + repeats) + [b"pending"]
        _expect_finished(client, left, timers)
        time.sleep(4)  # for the transaction's outcome to be written
        _hand_over(server, client, clean=True)
        time.sleep(8)  # for anything to be repeated that would be
        _expect_kept(client, left)
        _expect_finished(client, left, timers)
