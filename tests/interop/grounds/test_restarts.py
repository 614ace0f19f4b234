"""One broker, whose files are changed while it is down."""

import os
import shutil
import signal
import threading
import time
from typing import ClassVar

from apache.clusters import find_by_key
from apache.codec import Frame, decode_json, decode_records
from apache.servers import Conf, Server
from apache.wire import (
    Code,
    Request,
    end_transaction,
    log_offset_of,
    now_millis,
    producer_heartbeat,
    pull,
    queue_of,
    send,
    wait_for,
)

from .stage import (
    BODY,
    HOUR,
    MAGIC,
    NO_TOPIC,
    QUEUE_NUMBER,
    STORE_TIME,
    Stage,
    await_bodies,
    cut_log,
    flip,
    overwrite,
    overwrite_log,
    pop,
    send_back,
    store,
)

CHECK_MAX = 2
LOCK_SECONDS = 60


class Restarts(Stage):
    conf: ClassVar[Conf]
    server: ClassVar[Server]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.server = cls.start_broker("broker", cls.conf)

    def setUp(self) -> None:
        self.client = self.connect(self.server)

    def start_again(self) -> None:
        self.client.close()
        self.server.start()


class Edited(Restarts):
    conf: ClassVar[Conf] = {"messageDelayLevel": "1s 1h"}

    def test_a_send_back_takes_what_now_lies_at_its_offset(self) -> None:
        offset = store(self.client, "Lost", b"delivered")
        await_bodies(self.client, "Lost", 1)
        self.server.stop()
        cut_log(self.server, offset)
        self.start_again()
        self.assertEqual(store(self.client, "Other", b"a stranger"), offset)
        await_bodies(self.client, "Other", 1)
        self.client.must(send_back("mistaken", offset))
        self.assertEqual(await_bodies(self.client, "%RETRY%mistaken", 1), [b"a stranger"])
        self.client.must(send_back("mistaken", offset, level=-1))
        self.assertEqual(await_bodies(self.client, "%DLQ%mistaken", 1), [b"a stranger"])

    def test_a_stopping_master_takes_a_send(self) -> None:
        flipped = store(self.client, "Stopping", b"flipped")
        await_bodies(self.client, "Stopping", 1)
        flip(self.server, flipped + BODY)
        os.kill(self.namesrv.pid, signal.SIGSTOP)  # The broker waits 3 s to take its leave.
        stop = threading.Thread(target=self.server.stop)
        stop.start()
        time.sleep(1)
        answer = self.client.call(send("Stopping", b"acknowledged", {}))
        stop.join()
        os.kill(self.namesrv.pid, signal.SIGCONT)
        self.start_again()
        self.assertEqual(answer.code, 0)
        self.assertEqual(self.client.max_offset("Stopping"), 0)

    def test_a_timer_that_is_set_back_releases_a_checkpoint_again(self) -> None:
        store(self.client, "Leased", b"twice", TIMER_DELAY_SEC=2)  # Now it has some progress.
        await_bodies(self.client, "Leased", 1)
        self.server.stop()
        name = "timercheck" if self.maker == "apache" else "timerProgress.json"
        progress = self.server.store / "config" / name
        before = progress.read_bytes()
        self.start_again()
        self.client.must(pop("Leased", "silent", invisibleTime=5_000))
        await_bodies(self.client, "%RETRY%silent_Leased", 1)
        self.server.stop()  # So the reviver forgets nothing.
        progress.write_bytes(before)
        self.start_again()
        self.assertEqual(await_bodies(self.client, "%RETRY%silent_Leased", 2)[:2], [b"twice"] * 2)

    def test_a_send_gives_a_retry_topic_several_queues(self) -> None:
        offset = store(self.client, "%RETRY%sending", b".")
        await_bodies(self.client, "%RETRY%sending", 1)
        self.client.must(send_back("handing", offset))
        topics = decode_json(self.client.must(Request(Code.ALL_TOPICS, {})).body)
        queues = {name: each["readQueueNums"] for name, each in topics["topicConfigTable"].items()}
        self.assertEqual((queues["%RETRY%sending"], queues["%RETRY%handing"]), (4, 1))

    def test_a_topic_that_cannot_be_saved_takes_sends(self) -> None:
        config, aside = self.server.store / "config", self.server.store / "aside"
        config.rename(aside)
        config.touch()  # Now no file can be written under it.
        store(self.client, "Unsaved", b"acknowledged")
        await_bodies(self.client, "Unsaved", 1)
        self.server.kill()
        config.unlink()
        aside.rename(config)
        self.start_again()
        self.assertEqual(self.client.call(pull("Unsaved", 0, 0)).code, NO_TOPIC)

    def test_a_delay_that_was_stored_in_the_future_fires_at_once(self) -> None:
        offset = store(self.client, "Delayed", b"early", DELAY=2)
        wait_for("dispatch", lambda: self.client.max_offset("SCHEDULE_TOPIC_XXXX", 1))
        self.server.stop()
        ahead = now_millis() + HOUR
        overwrite_log(self.server, offset + STORE_TIME, ahead.to_bytes(8))
        entries = self.server.store / "consumequeue" / "SCHEDULE_TOPIC_XXXX" / "1" / f"{0:020}"
        overwrite(entries, 12, (ahead + HOUR).to_bytes(8))  # Its due time.
        self.start_again()
        self.assertEqual(await_bodies(self.client, "Delayed", 1), [b"early"])

    def test_a_clean_stop_keeps_keys_past_a_flip(self) -> None:
        store(self.client, "Indexed", bytes(40_000))
        flipped = store(self.client, "Indexed", bytes(40_000))  # It begins a file.
        store(self.client, "Indexed", b"behind it", KEYS="behind")
        store(self.client, "Indexed", bytes(40_000))
        last = store(self.client, "Indexed", b"cut off", KEYS="last")
        wait_for("the index", lambda: find_by_key(self.client, "Indexed", "last"))
        self.server.stop()
        flip(self.server, flipped + MAGIC)
        flip(self.server, last + BODY)
        self.start_again()
        self.assertEqual(self.client.max_offset("Indexed"), 4)
        found = find_by_key(self.client, "Indexed", "behind")
        self.assertEqual([record.body for record in found], [b"behind it"])
        self.server.stop()
        flip(self.server, flipped + MAGIC)  # For the cases that follow.
        self.start_again()


class Strayed(Restarts):
    conf: ClassVar[Conf] = {}

    def test_a_first_record_with_a_flipped_queue_joins_that_queue(self) -> None:
        for body in (b"first", b"second"):
            store(self.client, "Orders", body)
        answer = self.client.must(send("Orders", b"stray", {}, queueId=1))
        self.server.kill()
        (self.server.store / "checkpoint").unlink()
        shutil.rmtree(self.server.store / "consumequeue")  # So that recovery lists it all again.
        flip(self.server, log_offset_of(answer.fields["msgId"]) + QUEUE_NUMBER + 3)
        self.start_again()
        self.assertEqual(self.client.must(send("Orders", b"next", {})).fields["queueOffset"], "3")


class Locks(Restarts):
    conf: ClassVar[Conf] = {}

    def ask(self, code: Code, member: str, link: str, queue: int) -> Frame:
        queues = [{"brokerName": "broker-a", **queue_of("Orders", queue)}]
        body = {"consumerGroup": "orderly", "clientId": member, "mqSet": queues}
        return self.client.must(Request(code, {}, body), link)

    def gets_lock(self, member: str, queue: int = 0) -> bool:
        """On a connection that is named after the member."""
        return bool(decode_json(self.ask(Code.LOCK, member, member, queue).body)["lockOKMQSet"])

    def test_a_late_unlock_frees_a_newer_lock(self) -> None:
        store(self.client, "Orders", b".")
        self.ask(Code.LOCK, "holder", "older", queue=1)
        self.assertTrue(self.gets_lock("holder", queue=1))
        self.ask(Code.UNLOCK, "rival", "rival", queue=1)
        self.assertFalse(self.gets_lock("rival", queue=1))
        self.ask(Code.UNLOCK, "holder", "older", queue=1)
        self.assertTrue(self.gets_lock("rival", queue=1))

    def test_a_lock_outlasts_its_connection_but_not_a_restart(self) -> None:
        store(self.client, "Orders", b".")
        consumer = {"groupName": "orderly", "messageModel": "CLUSTERING", "subscriptionDataSet": []}
        beat = {"clientID": "holder", "consumerDataSet": [consumer]}
        self.client.must(Request(Code.HEARTBEAT, {}, beat), "holder")
        members = Request(Code.CONSUMER_LIST, {"consumerGroup": "orderly"})
        self.assertIn(b"holder", self.client.must(members).body)
        began = time.monotonic()
        self.assertTrue(self.gets_lock("holder"))
        self.client.close("holder")
        wait_for("the holder to go", lambda: b"holder" not in self.client.call(members).body)
        self.assertFalse(self.gets_lock("rival"))
        self.server.stop()
        self.start_again()
        self.assertTrue(self.gets_lock("rival"))
        self.assertLess(time.monotonic() - began, LOCK_SECONDS, "it may just have expired")


class Halves(Restarts):
    conf: ClassVar[Conf] = {
        "transactionCheckMax": CHECK_MAX,
        "transactionCheckInterval": 2_000,
        "transactionTimeOut": 100,
    }

    def await_checks(self, count: int) -> list[Frame]:
        def checks() -> list[Frame]:
            self.client.must(producer_heartbeat("till"))
            return [frame for _, frame in self.client.heard if frame.code == Code.CHECK_TRANSACTION]

        wait_for(f"{count} checks", lambda: len(checks()) >= count)
        return checks()

    def test_a_scan_that_is_set_back_multiplies_halves(self) -> None:
        self.client.must(producer_heartbeat("till"))
        half = {"TRAN_MSG": "true", "PGROUP": "shop", "UNIQ_KEY": "once"}
        self.client.must(send("Payments", b"once", half, sysFlag=4))
        self.await_checks(CHECK_MAX)
        self.server.kill()
        for saved in (self.server.store / "config").glob("consumerOffset.json*"):
            saved.unlink()
        self.start_again()
        for check in self.await_checks(CHECK_MAX + 1):
            offset = int(check.fields["tranStateTableOffset"])
            self.client.must(end_transaction(offset, check.fields["commitLogOffset"], 8))
        self.assertEqual(set(await_bodies(self.client, "Payments", CHECK_MAX + 1)), {b"once"})

    def test_each_scan_of_an_immune_half_counts(self) -> None:
        half = {"TRAN_MSG": "true", "PGROUP": "shop", "CHECK_IMMUNITY_TIME_IN_SECONDS": 3600}
        self.client.must(send("Immune", b"immune", {**half, "UNIQ_KEY": "immune"}, sysFlag=4))

        def given_up() -> list[bytes]:
            answer = self.client.call(pull("TRANS_CHECK_MAX_TIME_TOPIC", 0, 0))
            return [record.body for record in decode_records(answer.body)]

        wait_for("it to be given up", lambda: b"immune" in given_up())
        self.assertEqual(self.client.max_offset("Immune"), 0)


class OurEdited(Edited):
    maker = "hotfire"


class OurStrayed(Strayed):
    maker = "hotfire"


class OurLocks(Locks):
    maker = "hotfire"


class OurHalves(Halves):
    maker = "hotfire"
