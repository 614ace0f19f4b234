"""Two brokers under a controller of Hotfire's, which elects whom a case names."""

import json
import os
import signal
from typing import ClassVar

from apache.clusters import commit, committed
from apache.servers import Conf, Server, free_port
from apache.wire import Code, Request, create_topic, now_millis, pull, send, wait_for

from .stage import MAGIC, OFFSET_MOVED, Stage, await_bodies, flip, log_from, pop, reset, store

HOUR = 3_600_000
GROUP = {"clusterName": "DefaultCluster", "brokerName": "broker-a"}
CONF = {
    "enableControllerMode": True,
    "controllerHeartBeatTimeoutMills": HOUR,
    "haMaxTimeSlaveNotCatchup": HOUR,
    "syncBrokerMetadataPeriod": 1_000,
}


class Elections(Stage):
    controller: ClassVar[Server]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        port = free_port()
        conf = {
            "listenPort": port,
            "controllerDLegerPeers": f"n0-127.0.0.1:{port}",
            "controllerDLegerSelfId": "n0",
            "enableElectUncleanMaster": True,
            "notifyBrokerRoleChanged": False,
        }
        controller = Server("hotfire", "controller", cls.folder / "controller", conf)
        cls.controller = cls.enterClassContext(controller)

    def setUp(self) -> None:
        self.operator = self.connect(self.controller)

    def join(self, name: str, conf: Conf) -> Server:
        """Members get the ids 1 and 2, in this order, and the first is master."""
        return self.start_broker(name, {**CONF, "controllerAddr": self.controller.address, **conf})

    def await_in_sync(self, count: int) -> None:
        def in_sync() -> int:
            answer = self.operator.call(Request(Code.REPLICA_INFO, GROUP))
            return len(json.loads(answer.body)["syncStateSet"]) if answer.code == 0 else 0

        wait_for(f"{count} in sync", lambda: in_sync() == count)

    def elect(self, member: int) -> None:
        fields = {**GROUP, "brokerId": member, "designateElect": True}
        wait_for("an election", lambda: self.operator.call(Request(Code.ELECT, fields)).code == 0)

    def await_office(self, server: Server) -> None:
        client = self.connect(server)
        wait_for("a master", lambda: client.call(send("Probes", b".", {"WAIT": "false"})).code == 0)


class Deposed(Elections):
    def test_a_deposed_master_moves_an_offset_and_its_branch_returns(self) -> None:
        old = self.join("old", {})
        self.await_office(old)
        new = self.join("new", {})
        self.await_in_sync(2)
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
        master = self.join("master", {"allAckInSyncStateSet": True})
        self.await_office(master)
        slave = self.join("slave", {"allAckInSyncStateSet": True})
        self.await_in_sync(2)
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
        self.only_on_apache()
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
        self.assertEqual(self.connect(slave).max_offset("Orders"), 0)


class Unsaved(Elections):
    def test_a_master_that_cannot_save_its_epoch_leads(self) -> None:
        self.only_on_apache()
        old = self.join("old", {})
        self.await_office(old)
        new = self.join("new", {})
        self.await_in_sync(2)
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
