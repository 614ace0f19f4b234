"""One broker that keeps running."""

import time
from typing import ClassVar

from apache.clusters import commit, committed, find_by_key, read_queue
from apache.servers import Server
from apache.wire import Code, Request, create_topic, now_millis, pull, queue_of, send, wait_for

from .stage import (
    BODY,
    EXPIRING,
    INVALID_PARAMETER,
    NO_TOPIC,
    PULL_AGAIN,
    STORE_TIME,
    Stage,
    await_bodies,
    bodies_of,
    flip,
    flip_real_queue,
    log_files,
    pop,
    reset,
    send_back,
    store,
)


class Running(Stage):
    server: ClassVar[Server]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.server = cls.start_broker("broker", {})

    def setUp(self) -> None:
        self.client = self.connect(self.server)

    def test_a_key_finds_at_most_64(self) -> None:
        for number in range(70):
            store(self.client, "Keyed", b".", KEYS=f"all key{number}")
        wait_for("the index", lambda: find_by_key(self.client, "Keyed", "key69"))
        fields = {"topic": "Keyed", "key": "all", "beginTimestamp": 0, "endTimestamp": 2**62}
        found = self.client.must(Request(Code.QUERY_BY_KEY, {**fields, "maxNum": 1000}))
        self.assertEqual(len(bodies_of(found)), 64)

    def test_a_resize_that_comes_late_undoes_a_later_one(self) -> None:
        self.client.must(create_topic("Resized", 2), link="slow")
        self.client.must(create_topic("Resized", 4))
        self.client.must(send("Resized", b".", {}, queueId=3))
        wait_for("dispatch", lambda: self.client.max_offset("Resized", 3))
        self.client.must(create_topic("Resized", 2), link="slow")
        self.assertEqual(self.client.call(pull("Resized", 3, 0)).code, INVALID_PARAMETER)

    def test_a_pop_compares_hashes_of_tags(self) -> None:
        for tag in ("Aa", "BB", "c"):  # The first two have one hash.
            store(self.client, "Tagged", tag.encode(), TAGS=tag)
        await_bodies(self.client, "Tagged", 3)
        popped = self.client.must(pop("Tagged", "picky", exp="Aa", expType="TAG"))
        self.assertEqual(bodies_of(popped), [b"Aa", b"BB"])

    def test_a_pop_begins_past_a_reset_by_what_is_filtered(self) -> None:
        take = pop("Skipped", "choosy", exp="wanted", expType="TAG")
        store(self.client, "Skipped", b"first", TAGS="other")
        await_bodies(self.client, "Skipped", 1)
        commit(self.client, "choosy", "Skipped", 1)
        self.client.must(reset("choosy", "Skipped", 0))
        self.assertEqual(bodies_of(self.client.call(take)), [])
        store(self.client, "Skipped", b"second", TAGS="wanted")
        await_bodies(self.client, "Skipped", 2)
        self.assertEqual(self.client.must(take).fields["startOffsetInfo"], "0 0 1")

    def test_a_missing_topic_drops_commits_and_strands_retries(self) -> None:
        store(self.client, "Gone", b"failed")
        await_bodies(self.client, "Gone", 1)
        self.client.must(pop("Gone", "stranded", invisibleTime=1000))
        wait_for("its retry", lambda: self.client.max_offset("%RETRY%stranded_Gone"))
        self.client.must(Request(Code.DELETE_TOPIC, {"topic": "Gone"}))
        self.assertEqual(self.client.call(pop("Gone", "stranded")).code, NO_TOPIC)
        fields = {"consumerGroup": "stranded", **queue_of("Gone"), "commitOffset": 1}
        self.assertEqual(self.client.call(Request(Code.UPDATE_OFFSET, fields)).code, NO_TOPIC)

    def test_a_delay_does_not_create_its_topic(self) -> None:
        for topic, seconds in (("Lacking", 5), ("Fence", 7)):
            store(self.client, topic, b"by level", DELAY=2)
            store(self.client, topic, b"by timer", TIMER_DELAY_SEC=seconds)
        commit(self.client, "early", "Lacking", 0)
        self.client.must(Request(Code.DELETE_TOPIC, {"topic": "Lacking"}))
        deleted = now_millis()
        await_bodies(self.client, "Fence", 2)
        fields = {"consumerGroup": "early", **queue_of("Lacking"), "commitOffset": 1}
        self.assertEqual(self.client.call(Request(Code.UPDATE_OFFSET, fields)).code, NO_TOPIC)
        answer = self.client.must(send("Lacking", b"a send does", {}))
        self.assertEqual(answer.fields["queueOffset"], "2")
        await_bodies(self.client, "Lacking", 3)
        self.assertGreater(read_queue(self.client, "Lacking")[0].store_time, deleted)
        self.client.must(Request(Code.UPDATE_OFFSET, fields))
        self.assertEqual(committed(self.client, "early", "Lacking"), "1")

    def test_a_flipped_store_time_misleads_a_search_and_a_reset(self) -> None:
        for _ in range(5):
            store(self.client, "Timed", b".")
            time.sleep(0.01)  # So that no two have one time.
        await_bodies(self.client, "Timed", 5)
        _, wanted, middle, _, _ = read_queue(self.client, "Timed")
        commit(self.client, "rewound", "Timed", 5)

        def found_and_reset() -> tuple[str, str | None]:
            fields = {**queue_of("Timed"), "timestamp": wanted.store_time}
            found = self.client.must(Request(Code.SEARCH_BY_TIME, fields)).fields["offset"]
            self.client.must(reset("rewound", "Timed", wanted.store_time))
            return found, committed(self.client, "rewound", "Timed")

        self.assertEqual(found_and_reset(), ("1", "1"))
        byte, bit = divmod(middle.store_time.bit_length() - 1, 8)  # Its highest.
        flip(self.server, middle.log_offset + STORE_TIME + 7 - byte, 1 << bit)
        self.assertEqual(found_and_reset(), ("3", "3"))

    def test_a_garbled_body_is_served_and_retried(self) -> None:
        offset = store(self.client, "Garbled", b"sound")
        await_bodies(self.client, "Garbled", 1)
        flip(self.server, offset + BODY)
        self.assertEqual(await_bodies(self.client, "Garbled", 1), [b"round"])
        self.client.must(send_back("failing", offset))
        self.assertEqual(await_bodies(self.client, "%RETRY%failing", 1), [b"round"])

    def test_a_flipped_timer_fires_into_a_queue_that_never_was(self) -> None:
        self.client.must(create_topic("Narrow", 1))
        offset = store(self.client, "Narrow", b".", TIMER_DELAY_SEC=5)
        flip_real_queue(self.server, offset)
        wait_for("queue 4", lambda: self.client.max_offset("Narrow", 4))
        self.assertEqual(self.client.max_offset("Narrow", 0), 0)

    def test_a_flipped_retry_goes_to_a_queue_that_never_was(self) -> None:
        offset = store(self.client, "Retried", b".")
        await_bodies(self.client, "Retried", 1)
        self.client.must(send_back("astray", offset, level=2))
        wait_for("dispatch", lambda: self.client.max_offset("SCHEDULE_TOPIC_XXXX", 1))
        (waiting,) = read_queue(self.client, "SCHEDULE_TOPIC_XXXX", 1)
        flip_real_queue(self.server, waiting.log_offset)
        wait_for("queue 4", lambda: self.client.max_offset("%RETRY%astray", 4))
        self.assertEqual(self.client.max_offset("%RETRY%astray", 0), 0)

    def test_a_held_pull_ends_at_what_it_filters(self) -> None:
        self.only_on_apache()
        self.client.must(create_topic("Held", 1))
        held = pull("Held", 0, 0, sysFlag=6, subscription="wanted", suspendTimeoutMillis=3_600_000)
        opaque = self.client.post(held)
        self.client.must(send("Held", b".", {"TAGS": "other"}))
        answer = self.client.collect(opaque)
        self.assertEqual((answer.code, answer.fields["nextBeginOffset"]), (PULL_AGAIN, "1"))


class InFlight(Stage):
    def test_a_message_is_in_flight_until_its_revive(self) -> None:
        conf = {"enablePopMessageThreshold": True, "popInflightMessageThreshold": 0}
        client = self.connect(self.start_broker("broker", conf))
        for body in (b"first", b"second"):
            store(client, "Orders", body)
        await_bodies(client, "Orders", 2)
        take = pop("Orders", "billing", maxMsgNums=1, invisibleTime=1_000)
        self.assertEqual(bodies_of(client.must(take)), [b"first"])
        wait_for("the next", lambda: b"second" in bodies_of(client.call(pop("Orders", "billing"))))
        let_through = now_millis()
        await_bodies(client, "%RETRY%billing_Orders", 1)
        (retry,) = read_queue(client, "%RETRY%billing_Orders")
        self.assertLessEqual(retry.store_time, let_through)


class Replaced(Stage):
    def test_a_checkpoint_revives_what_now_lies_at_its_offset(self) -> None:
        client = self.connect(self.start_broker("broker", {}))
        store(client, "Orders", b"popped")
        await_bodies(client, "Orders", 1)
        answer = client.must(pop("Orders", "billing", invisibleTime=10_000))
        self.assertEqual(bodies_of(answer), [b"popped"])
        client.must(Request(Code.DELETE_TOPIC, {"topic": "Orders"}))
        self.assertEqual(client.must(send("Orders", b"later", {})).fields["queueOffset"], "0")
        self.assertEqual(await_bodies(client, "%RETRY%billing_Orders", 1), [b"later"])


class Cleaning(Stage):
    def test_a_pass_of_cleanup_takes_only_so_many_files(self) -> None:
        server = self.start_broker("broker", {**EXPIRING, "cleanResourceInterval": 30_000})
        client = self.connect(server)
        for _ in range(15):
            store(client, "Bulky", bytes(40_000))  # One to a file.
        wait_for("the first pass", lambda: log_files(server)[0] >= 10)
        time.sleep(3)  # Apache pauses between files.
        self.assertEqual(log_files(server)[0], 10)
        wait_for("the second", lambda: log_files(server)[0] == 14)


class OurRunning(Running):
    maker = "hotfire"


class OurReplaced(Replaced):
    maker = "hotfire"


class OurCleaning(Cleaning):
    maker = "hotfire"
