"""Apache's Java client, on Apache's brokers."""

import json
from contextlib import closing
from typing import ClassVar

from apache.clusters import commit, committed, read_queue
from apache.codec import decode_json
from apache.servers import Conf, Server
from apache.wire import Client, Code, Request, create_topic, now_millis, send, wait_for

from .application import Application
from .stage import BODY, HOUR, RETRIES, Stage, await_bodies, flip, overwrite_log, reset, store

READ_ONLY = 4
SEND_TIMEOUT_MILLIS = 3_000


def heartbeat(client_id: str, group: str, topic: str, tag: str, tag_hash: int) -> Request:
    """Of another member, whose subscription is the newest."""
    subscription = {
        "topic": topic,
        "subString": tag,
        "tagsSet": [tag],
        "codeSet": [tag_hash],
        "subVersion": now_millis() + HOUR,
        "expressionType": "TAG",
    }
    member = {
        "groupName": group,
        "consumeType": "CONSUME_PASSIVELY",
        "messageModel": "CLUSTERING",
        "consumeFromWhere": "CONSUME_FROM_FIRST_OFFSET",
        "subscriptionDataSet": [subscription],
    }
    return Request(Code.HEARTBEAT, {}, {"clientID": client_id, "consumerDataSet": [member]})


class Clients(Stage):
    conf: ClassVar[Conf]
    server: ClassVar[Server]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.server = cls.start_broker("a", cls.conf)

    def setUp(self) -> None:
        self.client = self.connect(self.server)

    def create(self, topic: str, *brokers: Client, queues: int = 1, perm: int = 6) -> None:
        for broker in brokers:
            broker.must(create_topic(topic, queues, perm=perm))
        router = self.connect(self.namesrv)

        def routed() -> int:
            answer = router.call(Request(Code.ROUTE, {"topic": topic}))
            listed = decode_json(answer.body)["queueDatas"] if answer.code == 0 else []
            return sum((each["readQueueNums"], each["perm"]) == (queues, perm) for each in listed)

        wait_for(f"the route of {topic}", lambda: routed() == len(brokers))

    def start(self, properties: Conf) -> Application:
        properties = {"namesrv": self.namesrv.address, **properties}
        return self.enterContext(closing(Application(self.folder / self.id(), properties)))

    def store_tagged(self, topic: str, *tags: str) -> None:
        self.create(topic, self.client)
        for tag in tags:
            store(self.client, topic, tag.encode(), TAGS=tag)
        await_bodies(self.client, topic, len(tags))


class OneBroker(Clients):
    conf: ClassVar[Conf] = {"useServerSideResetOffset": False, "enablePropertyFilter": True}

    def test_a_member_drops_its_buffer_at_a_reset(self) -> None:
        self.store_tagged("Reset", "first", "buffered")
        commit(self.client, "resetting", "Reset", 0)
        member = self.start({"group": "resetting", "topic": "Reset"})
        self.assertEqual(member.next_body(), "first")
        self.client.must(reset("resetting", "Reset", -1))  # To the end.
        wait_for("its commit", lambda: committed(self.client, "resetting", "Reset") == "2")
        member.tell("succeed")
        store(self.client, "Reset", b"later")
        self.assertEqual(member.next_body(), "later")

    def test_a_member_with_sql_takes_what_passes_anothers_hash(self) -> None:
        self.store_tagged("Mixed", "c", "BB")
        # Its id sorts last, so it gets no queue. Aa and BB have this hash.
        self.client.must(heartbeat("other", "mixing", "Mixed", "Aa", 2112))
        member = self.start({"group": "mixing", "topic": "Mixed", "sql": "TAGS = 'c'"})
        self.assertEqual(member.next_body(), "BB")

    def test_a_member_acknowledges_a_popped_stranger_unseen(self) -> None:
        self.store_tagged("Popped", "BB", "Aa")
        mode = {"topic": "Popped", "consumerGroup": "popping", "mode": "POP"}
        self.client.must(Request(Code.SET_REQUEST_MODE, {}, mode))
        member = self.start({"group": "popping", "topic": "Popped", "tags": "Aa", "pops": True})
        self.assertEqual(member.next_body(), "Aa")

        def acks() -> list[int]:
            waiting = read_queue(self.client, "rmq_sys_wheel_timer")
            return [json.loads(r.body)["ao"] for r in waiting if r.properties["TAGS"] == "ack"]

        wait_for("an ack", acks)
        self.assertEqual(acks(), [0])

    def test_each_producer_cuts_a_borrowed_route(self) -> None:
        for count in (2, 3):
            producer = self.start({"defaultTopicQueueNums": count})
            producer.tell("route Absent")
            self.assertEqual(producer.next("route"), [str(count)])

    def test_a_broadcasting_member_takes_a_queue_afresh(self) -> None:
        for start, expected in (("FIRST", "open"), ("LAST", "later")):
            topic = f"Broadcast{start}"
            self.create(topic, self.client, queues=2)
            member = self.start(
                {"group": start, "topic": topic, "model": "BROADCASTING", "from": start}
            )
            self.assertEqual(member.next("holds"), ["broker-a/0", "broker-a/1"])
            for body in (b"open", b"buffered"):
                self.client.must(send(topic, body, {}, queueId=1))
            self.assertEqual(member.next_body(), "open")
            for queues in (1, 2):
                self.create(topic, self.client, queues=queues)
                self.assertEqual(len(member.next("holds")), queues)
            self.client.must(send(topic, b"later", {}, queueId=1))
            member.tell("succeed")
            self.assertEqual(member.next_body(), expected)

    def test_an_orderly_member_counts_on_from_a_flipped_count(self) -> None:
        self.create("Counted", self.client)
        flip(self.server, store(self.client, "Counted", b"poison") + RETRIES, 0x80)
        store(self.client, "Counted", b"next")
        member = self.start(
            {"group": "counting", "topic": "Counted", "orderly": True, "maxReconsumeTimes": 0}
        )
        for _ in range(3):
            self.assertEqual(member.next_body(), "poison")
            member.tell("fail")
        self.assertEqual(self.client.max_offset("%DLQ%counting"), 0)

    def test_each_call_starts_the_consume_timeout_afresh(self) -> None:
        self.store_tagged("Slow", "kept")
        self.create("%RETRY%slow", self.client, perm=READ_ONLY)  # So no send-back succeeds.
        member = self.start({"group": "slow", "topic": "Slow"})
        member.next("call")
        failed = now_millis()
        member.tell("fail")
        body, _, timeout_from = member.next("call")
        self.assertEqual((body, self.client.max_offset("%RETRY%slow")), ("kept", 0))
        self.assertGreater(int(timeout_from), failed)

    def test_the_consume_timeout_runs_on_after_the_listener_returns(self) -> None:
        self.store_tagged("Paused", "consumed")
        self.create("%RETRY%paused", self.client)
        member = self.start(
            {"group": "paused", "topic": "Paused", "consumeTimeout": 1, "pauses": "true"}
        )
        self.assertEqual(member.next_body(), "consumed")
        member.tell("succeed")
        self.assertEqual(member.next("paused"), ["CONSUME_SUCCESS"])
        wait_for("a retry", lambda: self.client.max_offset("%RETRY%paused") == 1, seconds=300)
        member.tell("resume")
        self.assertEqual(member.next_body(), "consumed")


class TwoBrokers(Clients):
    conf: ClassVar[Conf] = {"messageDelayLevel": "1s 1s 1s"}
    other: ClassVar[Server]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.other = cls.start_broker("b", {**cls.conf, "brokerName": "broker-b"})

    def test_a_member_sends_its_own_garbled_copy_to_another_broker(self) -> None:
        on_other = self.connect(self.other)
        self.create("Garbled", self.client, on_other)
        self.create("%RETRY%failing", self.client, perm=READ_ONLY)
        self.create("%RETRY%failing", on_other)
        flip(self.server, store(self.client, "Garbled", b"sound") + BODY)
        member = self.start({"group": "failing", "topic": "Garbled"})
        self.assertEqual(member.next("call")[:2], ["round", "broker-a"])
        member.tell("fail")
        self.assertEqual(await_bodies(on_other, "%RETRY%failing", 1), [b"round"])

    def test_a_member_asks_any_broker_for_its_fellows(self) -> None:
        on_other = self.connect(self.other)
        self.create("Shared", self.client, on_other)
        on_other.must(heartbeat("0", "sharing", "Shared", "*", 0))  # Its id sorts first.
        member = self.start({"group": "sharing", "topic": "Shared"})
        turns = [member.next("holds") for _ in range(4)]
        self.assertEqual(sorted(turns[:2]), [["broker-a/0", "broker-b/0"], ["broker-b/0"]])
        self.assertEqual(turns[2:], turns[:2])


class Stalled(Clients):
    """A send waits for a slave for longer than a producer waits for the answer."""

    conf: ClassVar[Conf] = {
        "brokerRole": "SYNC_MASTER",
        "totalReplicas": 2,
        "inSyncReplicas": 2,
        "slaveTimeout": 10_000,
    }

    def test_a_send_that_times_out_closes_a_members_connection(self) -> None:
        def connections() -> list[str]:
            ask = Request(Code.CONSUMER_CONNECTIONS, {"consumerGroup": "sharing"})
            answer = self.client.call(ask)
            listed = decode_json(answer.body)["connectionSet"] if answer.code == 0 else []
            return [each["clientAddr"] for each in listed]

        self.create("Orders", self.client)
        both = self.start({"group": "sharing", "topic": "Orders"})
        both.next("holds")
        (before,) = connections()
        both.tell("send Orders")
        self.assertIn("RemotingTimeoutException", both.next("sent")[0])
        wait_for("the connection to close", lambda: before not in connections(), 10)

    def test_a_hand_back_holds_the_thread_of_other_queues(self) -> None:
        self.create("Shared", self.client, queues=2)
        self.create("%RETRY%busy", self.client)
        self.client.post(send("Shared", b"failed", {}))  # Its copy would inherit WAIT=false.
        member = self.start({"group": "busy", "topic": "Shared"})
        self.assertEqual(member.next_body(), "failed")
        self.client.must(send("Shared", b"other", {"WAIT": "false"}, queueId=1))
        # No send-back finds it now, so the member sends it itself.
        overwrite_log(self.server, read_queue(self.client, "Shared")[0].log_offset, bytes(4))
        failed = now_millis()
        member.tell("fail")
        self.assertEqual(member.next_body(), "other")
        self.assertGreater(now_millis() - failed, SEND_TIMEOUT_MILLIS)

    def test_an_orderly_member_keeps_what_it_cannot_give_up(self) -> None:
        self.create("Ordered", self.client)
        self.create("%RETRY%orderly", self.client)
        self.client.post(send("Ordered", b"poison", {}))  # Its copy would inherit WAIT=false.
        await_bodies(self.client, "Ordered", 1)
        store(self.client, "Ordered", b"next", WAIT="false")
        member = self.start(
            {"group": "orderly", "topic": "Ordered", "orderly": True, "maxReconsumeTimes": 0}
        )
        self.assertEqual(member.next_body(), "poison")
        member.tell("fail")
        self.assertEqual(await_bodies(self.client, "%DLQ%orderly", 1)[0], b"poison")
        self.assertEqual(member.next_body(), "poison")
