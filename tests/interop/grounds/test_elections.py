"""Two brokers under a controller of Hotfire's, which elects whom a case names."""

import os
import signal
import time

from apache.clusters import commit, committed, read_queue, retry_limit
from apache.wire import Code, Request, create_topic, now_millis, pull, queue_of, send, wait_for

from .controlled import Elections
from .stage import (
    BODY,
    EXPIRING,
    HOUR,
    MAGIC,
    OFFSET_MOVED,
    await_bodies,
    cut_log,
    flip,
    log_files,
    log_from,
    pop,
    reset,
    store,
)


class Deposed(Elections):
    def test_a_deposed_master_moves_an_offset_and_its_branch_returns(self) -> None:
        old, new = self.join_both({})
        os.kill(old.pid, signal.SIGSTOP)
        self.elect(2)
        self.await_office(new)
        self.controller.kill()  # So the old master hears of no election.
        os.kill(old.pid, signal.SIGCONT)
        on_old, on_new = self.connect(old), self.connect(new)
        store(on_old, "Orders", b"first")
        await_bodies(on_old, "Orders", 1)
        for body in (b"second", b"third"):
            store(on_new, "Orders", body)
        self.assertEqual(await_bodies(on_new, "Orders", 2), [b"second", b"third"])
        moved = on_old.call(pull("Orders", 0, 2))
        self.assertEqual((moved.code, moved.fields["nextBeginOffset"]), (OFFSET_MOVED, "1"))

        new.kill()
        old.stop()
        self.controller.start()
        old.start()
        self.await_office(old)
        self.assertEqual(await_bodies(self.connect(old), "Orders", 1), [b"first"])


class Unconfirmed(Elections):
    def test_a_reset_stops_at_what_is_confirmed(self) -> None:
        master, slave = self.join_both({"allAckInSyncStateSet": True})
        client = self.connect(master)
        store(client, "Orders", b"confirmed")
        await_bodies(client, "Orders", 1)
        commit(client, "billing", "Orders", 0)
        os.kill(slave.pid, signal.SIGSTOP)
        for _ in range(5):
            store(client, "Orders", b"stored", WAIT="false")
        client.must(reset("billing", "Orders", now_millis() + HOUR))
        self.assertEqual(committed(client, "billing", "Orders"), "1")
        os.kill(slave.pid, signal.SIGCONT)
        await_bodies(client, "Orders", 6)


class Unstored(Elections):
    def test_a_reset_keeps_a_checkpoint_that_was_refused(self) -> None:
        master = self.join("master", {"minInSyncReplicas": 2, "totalReplicas": 2})
        self.await_office(master)
        client = self.connect(master)
        store(client, "Orders", b"popped", WAIT="false")
        await_bodies(client, "Orders", 1)
        client.must(pop("Orders", "billing", invisibleTime=1_000))
        self.assertEqual(committed(client, "billing", "Orders"), "0")
        client.must(reset("billing", "Orders", now_millis() + HOUR))
        client.call(pop("Orders", "billing"))
        self.assertEqual(committed(client, "billing", "Orders"), "1")
        self.join("slave", {})
        self.assertEqual(await_bodies(client, "%RETRY%billing_Orders", 1), [b"popped"])


class Damaged(Elections):
    def test_a_slave_copies_past_a_damaged_record(self) -> None:
        master = self.join("master", {"allAckInSyncStateSet": True})
        self.await_office(master)
        client = self.connect(master)
        damaged = store(client, "Orders", b"damaged")
        await_bodies(client, "Orders", 1)
        flip(master, damaged + MAGIC)
        slave = self.join("slave", {})
        self.await_in_sync(2)
        later = store(client, "Orders", b"acknowledged")
        self.assertIn(b"acknowledged", log_from(slave, later))
        on_slave = self.connect(slave)
        self.assertEqual(on_slave.max_offset("Orders"), 0)

        master.kill()
        self.await_office(slave)
        self.assertIn(b"Probes", log_from(slave, damaged)[:100])
        store(on_slave, "Orders", b"in their place")
        self.assertEqual(await_bodies(on_slave, "Orders", 1), [b"in their place"])


class Dispatched(Elections):
    def test_a_new_master_keeps_damage_that_it_has_dispatched(self) -> None:
        old, new = self.join_both({})
        client, on_new = self.connect(old), self.connect(new)
        offsets = [store(client, "Orders", body) for body in (b"header", b"body", b"sound")]
        wait_for("the slave's queue", lambda: on_new.max_offset("Orders") == 3)
        flip(new, offsets[0] + MAGIC)
        flip(new, offsets[1] + BODY)
        old.kill()
        self.await_office(new)
        self.assertGreater(store(on_new, "Orders", b"next"), offsets[2])
        self.assertIn(b"sound", log_from(new, offsets[2]))


class Short(Elections):
    def test_a_short_master_moves_an_offset_and_its_tail_returns(self) -> None:
        old, new = self.join_both({"allAckInSyncStateSet": True})
        client = self.connect(old)
        offsets = [store(client, "Orders", body) for body in (b"kept", b"lost", b"lost too")]
        await_bodies(client, "Orders", 3)
        new.kill()
        old.kill()
        cut_log(old, offsets[1])
        old.start()
        self.await_office(old)
        moved = self.connect(old).call(pull("Orders", 0, 3))
        self.assertEqual((moved.code, moved.fields["nextBeginOffset"]), (OFFSET_MOVED, "1"))
        old.kill()
        new.start()
        self.await_office(new)
        on_new = self.connect(new)
        on_new.must(create_topic("Orders", 1))
        self.assertEqual(await_bodies(on_new, "Orders", 3), [b"kept", b"lost", b"lost too"])


class Cleaned(Elections):
    def test_a_member_starts_a_cleaned_queue_at_0(self) -> None:
        old = self.join("old", {**EXPIRING, "cleanResourceInterval": 1_000})
        self.await_office(old)
        client = self.connect(old)
        for topic in ("Orders", "Orders", "Other"):
            store(client, topic, bytes(40_000))  # One to a file.
        wait_for("cleanup", lambda: log_files(old)[0] == 2)
        self.assertEqual(client.max_offset("Orders"), 2)
        new = self.join("new", {})
        self.await_in_sync(2)
        old.kill()
        self.await_office(new)
        answer = self.connect(new).must(send("Orders", b".", {}))
        self.assertEqual(answer.fields["queueOffset"], "0")


class Promoted(Elections):
    def test_a_commit_to_a_slave_holds_when_it_is_master(self) -> None:
        old, new = self.join_both({})
        client, on_new = self.connect(old), self.connect(new)
        store(client, "Orders", b".")
        commit(client, "billing", "Orders", 0)
        wait_for("the group", lambda: retry_limit(on_new, "billing") == 3)
        wait_for("the queue", lambda: on_new.max_offset("Orders"))
        os.kill(old.pid, signal.SIGSTOP)
        fields = {"consumerGroup": "billing", **queue_of("Orders"), "commitOffset": 1}
        on_new.must(Request(Code.UPDATE_OFFSET, fields))
        self.elect(2)
        self.await_office(new)
        self.assertEqual(committed(on_new, "billing", "Orders"), "1")


class Overdue(Elections):
    def test_a_new_master_first_looks_at_delays_after_a_second(self) -> None:
        old, new = self.join_both({"messageDelayLevel": "5s", "allAckInSyncStateSet": True})
        store(self.connect(old), "Delayed", b"overdue", DELAY=1)
        os.kill(old.pid, signal.SIGSTOP)
        time.sleep(5)
        self.elect(2)
        still_slave = self.await_office(new)
        client = self.connect(new)
        client.must(create_topic("Delayed", 1))
        await_bodies(client, "Delayed", 1)
        self.assertGreaterEqual(read_queue(client, "Delayed")[0].store_time, still_slave + 1_000)


class Unsaved(Elections):
    def test_a_master_that_cannot_save_its_epoch_leads(self) -> None:
        self.only_on_apache()
        old, new = self.join_both({})
        epochs = new.store / "epochFileCheckpoint"
        before = epochs.read_bytes()
        for draft in (epochs.with_suffix(".bak"), epochs.with_suffix(".tmp")):
            draft.unlink(missing_ok=True)
            draft.mkdir()  # Either maker writes one of these first.
        self.elect(2)
        self.await_office(new)
        client = self.connect(new)
        client.must(create_topic("Orders", 1))
        store(client, "Orders", b"led")
        on_slave = self.connect(old)
        wait_for("the slave's queue", lambda: on_slave.max_offset("Orders") == 1)
        self.assertEqual(epochs.read_bytes(), before)


class OurDeposed(Deposed):
    maker = "hotfire"


class OurUnconfirmed(Unconfirmed):
    maker = "hotfire"


class OurUnstored(Unstored):
    maker = "hotfire"


class OurDamaged(Damaged):
    maker = "hotfire"


class OurDispatched(Dispatched):
    maker = "hotfire"


class OurShort(Short):
    maker = "hotfire"


class OurCleaned(Cleaned):
    maker = "hotfire"


class OurPromoted(Promoted):
    maker = "hotfire"


class OurOverdue(Overdue):
    maker = "hotfire"
