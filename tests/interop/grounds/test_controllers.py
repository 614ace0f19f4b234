"""Groups for which controllers of the brokers' own maker name no master, or too few in sync."""

import os
import shutil
import signal
import time
from contextlib import suppress
from typing import ClassVar

from apache.servers import Maker, Server
from apache.wire import Code, Request, send, wait_for

from .controlled import GROUP, PROBE, Elections
from .stage import SLAVE_TIMEOUT, WAIT_MILLIS, await_bodies, bodies_of, overwrite, pop, store

UNKNOWN_GROUP = 2008
# A member asks its controller each second, and registers again within 10 s.
LONG_ENOUGH = 20


class Leaderless(Elections):
    controller_maker: ClassVar[Maker] = "apache"
    elects_unclean = False

    def wipe(self, controller: Server) -> None:
        controller.kill()
        shutil.rmtree(controller.folder)

    def start_without_role(self, member: Server) -> None:
        """Hotfire's would not say that it is ready."""
        member.launch()
        word = b"boot success" if self.maker == "apache" else b"controller-call-failed"
        wait_for("it to start", lambda: word in member.output.read_bytes())

    def assert_no_master(self, *members: Server) -> None:
        clients = [self.connect(member) for member in members]
        for _ in range(LONG_ENOUGH):
            time.sleep(1)
            for client in clients:
                with suppress(ConnectionRefusedError):
                    self.assertNotEqual(client.call(PROBE).code, 0)

    def assert_outvoted(self, member: Server, blank: list[Server], third: Server) -> None:
        for controller in blank:
            controller.start()
        clients = [self.connect(controller) for controller in blank]
        ask = Request(Code.REPLICA_INFO, GROUP)
        wait_for("a leader", lambda: UNKNOWN_GROUP in [each.call(ask).code for each in clients])
        third.start()
        self.start_without_role(member)
        self.assert_no_master(member)


class Forgotten(Leaderless):
    def test_a_controller_without_its_log_elects_nobody(self) -> None:
        old, new = self.join_both({})
        self.wipe(self.controller)
        self.controller.start()
        self.operator.close()
        ask = Request(Code.REPLICA_INFO, GROUP)
        wait_for("it to lead", lambda: self.operator.call(ask).code == UNKNOWN_GROUP)
        self.await_office(old)
        old.kill()
        self.start_without_role(old)
        self.assert_no_master(old, new)
        self.assertEqual(self.operator.call(ask).code, UNKNOWN_GROUP)


class Outvoted(Leaderless):
    controller_count = 3

    def test_two_controllers_without_logs_outvote_the_third(self) -> None:
        member = self.join("member", {})
        self.await_office(member)
        member.kill()
        *blank, third = self.controllers
        third.kill()
        for controller in blank:
            self.wipe(controller)
        self.assert_outvoted(member, blank, third)


class Latecomer(Leaderless):
    controller_count = 3
    late_controllers = 1

    def test_a_controller_that_missed_the_start_counts_as_one_without_a_log(self) -> None:
        member = self.join("member", {})
        self.await_office(member)
        member.kill()
        wiped, sound, late = self.controllers
        sound.kill()
        self.wipe(wiped)
        self.assert_outvoted(member, [wiped, late], sound)


class Flipped(Leaderless):
    controller_count = 3
    late_controllers = 1

    def test_a_controller_with_a_flipped_log_counts_as_one_without(self) -> None:
        member = self.join("member", {})
        self.await_office(member)
        member.kill()
        flipped, sound, late = self.controllers
        sound.kill()
        flipped.kill()
        (log,) = flipped.folder.glob("**/data/" + "0" * 20)
        with log.open("rb") as file:
            first = file.read(1)
        overwrite(log, 0, bytes([first[0] ^ 1]))
        self.assert_outvoted(member, [flipped, late], sound)


class NoSuccessor(Leaderless):
    def test_a_deposed_master_with_no_successor_goes_on(self) -> None:
        old, new = self.join_both({"allAckInSyncStateSet": True, "slaveTimeout": WAIT_MILLIS})
        client = self.connect(old)
        store(client, "Orders", b"copied", WAIT="false")
        await_bodies(client, "Orders", 1)
        os.kill(old.pid, signal.SIGSTOP)
        self.elect(2)
        self.await_office(new)
        new.kill()

        def named() -> str | None:
            return self.operator.must(Request(Code.REPLICA_INFO, GROUP)).fields.get("masterAddress")

        wait_for("the controller to name nobody", lambda: not named())
        os.kill(old.pid, signal.SIGCONT)
        time.sleep(LONG_ENOUGH)
        self.assertEqual(client.call(PROBE).code, 0)
        self.assertEqual(client.call(send("Other", b".", {})).code, SLAVE_TIMEOUT)
        self.assert_pop_waits(client, "Orders", [b"copied"])
        self.assertFalse(named())


class TooFew(Elections):
    controller_maker: ClassVar[Maker] = "apache"

    def test_a_master_with_too_few_in_sync_revives_nothing(self) -> None:
        conf = {
            "minInSyncReplicas": 2,
            "haMaxTimeSlaveNotCatchup": 4_000,
            "haSendHeartbeatInterval": 1_000,
        }
        master = self.join("first", conf)
        self.await_in_sync(1)
        slave = self.join("second", conf)
        self.await_in_sync(2)
        client = self.connect(master)
        wait_for("a send", lambda: client.call(send("Orders", b"popped", {})).code == 0)
        await_bodies(client, "Orders", 1)
        client.must(pop("Orders", "early", invisibleTime=5_000))
        await_bodies(client, "%RETRY%early_Orders", 1)
        self.assertEqual(
            bodies_of(client.must(pop("Orders", "late", invisibleTime=20_000))), [b"popped"]
        )
        slave.kill()
        self.await_in_sync(1)
        time.sleep(20 + LONG_ENOUGH)
        self.assertEqual(client.max_offset("%RETRY%late_Orders"), 0)


class OurForgotten(Forgotten):
    maker = controller_maker = "hotfire"


class OurOutvoted(Outvoted):
    maker = controller_maker = "hotfire"


class OurLatecomer(Latecomer):
    maker = controller_maker = "hotfire"


class OurNoSuccessor(NoSuccessor):
    maker = controller_maker = "hotfire"


class OurTooFew(TooFew):
    maker = controller_maker = "hotfire"
