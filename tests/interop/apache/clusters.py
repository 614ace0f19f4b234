"""Mixed clusters: one maker's broker with the other's nameserver, or behind the other's master."""

from contextlib import closing
from pathlib import Path
from typing import Any

from .artifacts import mqadmin
from .codec import Record, decode_json, decode_records
from .servers import Maker, broker, nameserver
from .wire import Client, Code, Request, create_topic, pull, queue_of, send, wait_for

SMALL_FILES = {"mappedFileSizeCommitLog": 1 << 16, "maxHashSlotNum": 1000, "maxIndexNum": 10_000}
PATIENT = {"brokerFastFailureEnable": False, "osPageCacheBusyTimeOutMills": 600_000}


def other(maker: Maker) -> Maker:
    return "hotfire" if maker == "apache" else "apache"


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise AssertionError(f"{what}: expected {wanted!r:.500}, found {found!r:.500}")


def read_queue(client: Client, topic: str, queue: int = 0) -> list[Record]:
    records: list[Record] = []
    while (answer := client.call(pull(topic, queue, len(records)))).code == 0:
        records += decode_records(answer.body)
    return records


def committed(client: Client, group: str, topic: str) -> str | None:
    fields = {"consumerGroup": group, **queue_of(topic), "setZeroIfNotFound": False}
    return client.call(Request(Code.QUERY_OFFSET, fields)).fields.get("offset")


def commit(client: Client, group: str, topic: str, offset: int) -> None:
    client.must(Request(Code.SET_GROUP, {}, {"groupName": group, "retryMaxTimes": 3}))
    fields = {"consumerGroup": group, **queue_of(topic), "commitOffset": offset}
    client.must(Request(Code.UPDATE_OFFSET, fields))


def retry_limit(client: Client, group: str) -> object:
    groups = decode_json(client.must(Request(Code.ALL_GROUPS)).body)["subscriptionGroupTable"]
    return groups.get(group, {}).get("retryMaxTimes")


def _route(router: Client, topic: str) -> Any:
    answer = router.call(Request(Code.ROUTE, {"topic": topic}))
    return decode_json(answer.body) if answer.code == 0 else None


def _expect_printed(namesrv: str, word: str, command: str, *args: str) -> None:
    said = mqadmin(namesrv, command, *args)
    if word not in said.stdout:
        raise AssertionError(f"mqadmin {command} printed:\n{said.stdout}{said.stderr}")


def broker_with_other_nameserver(maker: Maker, folder: Path) -> None:
    with (
        nameserver(other(maker), folder / "namesrv") as namesrv,
        broker(maker, folder / "broker", namesrv.address, PATIENT) as server,
        closing(Client(namesrv.port)) as router,
        closing(Client(server.port)) as client,
    ):
        wait_for("the broker to register", lambda: _route(router, "TBW102"))
        topic = ("-c", "DefaultCluster", "-t", "Orders", "-w", "3")
        _expect_printed(namesrv.address, "success", "updateTopic", *topic)
        wait_for("the new topic's route", lambda: _route(router, "Orders"))
        route = _route(router, "Orders")
        expect("the route's broker", route["brokerDatas"][0]["brokerAddrs"], {"0": server.address})
        expect("the route's queues", route["queueDatas"][0]["writeQueueNums"], 3)
        client.must(send("Fresh", b"body", {"KEYS": "key", "UNIQ_KEY": "found-me"}))
        wait_for("the route of a topic that a send made", lambda: _route(router, "Fresh"))
        _expect_printed(namesrv.address, "found-me", "queryMsgByKey", "-t", "Fresh", "-k", "key")
        for end in (server.kill, server.stop):
            client.close()
            end()
            wait_for("the route to go with its broker", lambda: not _route(router, "Orders"))
            if end == server.kill:
                server.start()
                wait_for("the route to come back", lambda: _route(router, "Orders"))


def slave_behind_other_master(maker: Maker, folder: Path) -> None:
    shared = {**SMALL_FILES, **PATIENT, "slaveReadEnable": True, "slaveTimeout": 60_000}
    as_master = {**shared, "brokerRole": "SYNC_MASTER", "totalReplicas": 2, "inSyncReplicas": 2}
    as_slave = {**shared, "brokerRole": "SLAVE", "brokerId": 1}
    with (
        nameserver(other(maker), folder / "namesrv") as namesrv,
        broker(other(maker), folder / "master", namesrv.address, as_master) as master,
        closing(Client(master.port)) as writer,
    ):
        writer.must(create_topic("Orders", 2))
        commit(writer, "billing", "Orders", 7)
        with (
            broker(maker, folder / "slave", namesrv.address, as_slave) as slave,
            closing(Client(slave.port)) as reader,
        ):
            for life in range(2):
                # A send that succeeds has been copied.
                wait_for(
                    "the slave to join", lambda: writer.call(send("Orders", b".", {})).code == 0
                )
                for number in range(300):
                    key = {"KEYS": f"key{life}-{number}"}
                    writer.must(send("Orders", bytes(1 + 7 * number), key, queueId=number % 2))
                if life == 0:
                    wait_for("the groups to be copied", lambda: retry_limit(reader, "billing") == 3)
                    expect("the copied offset", committed(reader, "billing", "Orders"), "7")
                    reader.close()
                    slave.kill()
                    for _ in range(50):  # for it to catch up with
                        writer.must(send("Orders", bytes(2_000), {"WAIT": "false"}))
                    slave.start()
            _expect_copy(writer, reader)


def _expect_copy(master: Client, slave: Client) -> None:
    for queue, least in ((0, 350), (1, 300)):
        wait_for("dispatch", lambda: master.max_offset("Orders", queue) >= least)  # noqa: B023
        wait_for(
            "the slave's queue to equal the master's",
            lambda: read_queue(slave, "Orders", queue) == read_queue(master, "Orders", queue),  # noqa: B023
        )
        expect("enough messages", len(read_queue(slave, "Orders", queue)) >= least, True)
    for key in ("key0-5", "key1-299"):
        # Apache indexes a record some time after it has queued it.
        wait_for(f"the slave to index {key}", lambda: bool(find_by_key(slave, "Orders", key)))  # noqa: B023
        expect(f"the slave's index of {key}", len(find_by_key(slave, "Orders", key)), 1)
    expect("a send to the slave", slave.call(send("Orders", b".", {})).code, 2)


def find_by_key(client: Client, topic: str, key: str) -> list[Record]:
    fields = {"topic": topic, "key": key, "maxNum": 64, "beginTimestamp": 0, "endTimestamp": 2**62}
    return list(decode_records(client.call(Request(Code.QUERY_BY_KEY, fields)).body))
