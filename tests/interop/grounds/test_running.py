"""One broker that keeps running."""

import time
from typing import ClassVar

from apache.clusters import commit, find_by_key
from apache.servers import Server
from apache.wire import Code, Request, create_topic, pull, queue_of, send, wait_for

from .stage import (
    BODY,
    FILE_SIZE,
    NO_TOPIC,
    PULL_AGAIN,
    Stage,
    await_bodies,
    bodies_of,
    flip,
    log_from,
    pop,
    reset,
    send_back,
    store,
)

HOURS = ";".join(f"{hour:02}" for hour in range(24))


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
        name = b"REAL_QID\x01"
        flip(self.server, offset + log_from(self.server, offset).index(name) + len(name), 4)
        wait_for("queue 4", lambda: self.client.max_offset("Narrow", 4))
        self.assertEqual(self.client.max_offset("Narrow", 0), 0)

    def test_a_held_pull_ends_at_what_it_filters(self) -> None:
        self.only_on_apache()
        self.client.must(create_topic("Held", 1))
        held = pull("Held", 0, 0, sysFlag=6, subscription="wanted", suspendTimeoutMillis=3_600_000)
        opaque = self.client.post(held)
        self.client.must(send("Held", b".", {"TAGS": "other"}))
        answer = self.client.collect(opaque)
        self.assertEqual((answer.code, answer.fields["nextBeginOffset"]), (PULL_AGAIN, "1"))


class Cleaning(Stage):
    def test_a_pass_of_cleanup_takes_only_so_many_files(self) -> None:
        conf = {"fileReservedTime": 0, "deleteWhen": HOURS, "cleanResourceInterval": 30_000}
        server = self.start_broker("broker", conf)
        client = self.connect(server)
        for _ in range(15):
            store(client, "Bulky", bytes(40_000))  # One to a file.

        def first() -> int:
            files = (server.store / "commitlog").iterdir()
            return min(int(file.name) for file in files) // FILE_SIZE

        wait_for("the first pass", lambda: first() >= 10)
        time.sleep(3)  # Apache pauses between files.
        self.assertEqual(first(), 10)
        wait_for("the second", lambda: first() == 14)


class OurRunning(Running):
    maker = "hotfire"


class OurCleaning(Cleaning):
    maker = "hotfire"
