"""Failovers among real processes, of which some are Apache's and some Hotfire's."""

import contextlib
import itertools
import json
import tempfile
import time
import unittest
from collections.abc import Callable, Sequence
from pathlib import Path

from apache.artifacts import mqadmin
from apache.servers import PATIENCE, Maker, Server, broker, free_port, nameserver
from sockets import wire

TOPIC = "Orders"
REPLICA_INFO = 1004
SAFE = {
    "enableControllerMode": True,
    "allAckInSyncStateSet": True,
    "minInSyncReplicas": 2,
    "mappedFileSizeCommitLog": 1 << 20,
    # So that a busy machine fails no send, and deposes nobody.
    "slaveTimeout": 60_000,
    "waitTimeMillsInSendQueue": 60_000,
    "osPageCacheBusyTimeOutMills": 60_000,
    "controllerHeartBeatTimeoutMills": 60_000,
}


def wait_until(what: str, holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.2)


def call(server: Server, frame: bytes) -> wire.Reply:
    with wire.Connection(server.port) as connection:
        return connection.call(frame)


class Failover(unittest.TestCase):
    def start(self, controller: Maker, brokers: Sequence[Maker]) -> None:
        stack = self.enterContext(contextlib.ExitStack())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.namesrv = stack.enter_context(nameserver("hotfire", folder / "namesrv"))
        port = free_port()
        conf = {
            "listenPort": port,
            "controllerDLegerGroup": "controllers",
            "controllerDLegerPeers": f"n0-127.0.0.1:{port}",
            "controllerDLegerSelfId": "n0",
        }
        self.controller = Server(controller, "controller", folder / "controller", conf)
        stack.enter_context(self.controller)
        conf = {**SAFE, "controllerAddr": self.controller.address}
        self.brokers = [
            stack.enter_context(broker(maker, folder / str(index), self.namesrv.address, conf))
            for index, maker in enumerate(brokers)
        ]
        self.acknowledged: dict[int, bytes] = {}
        self.numbers = itertools.count()

    def state(self) -> tuple[str | None, int]:
        """The master's address, and the size of the SyncStateSet."""
        reply = call(self.controller, wire.request(REPLICA_INFO, {"brokerName": "broker-a"}))
        size = len(json.loads(reply.body)["syncStateSet"]) if reply.code == 0 else 0
        return reply.fields.get("masterAddress"), size

    def send(self, master: Server) -> bool:
        body = b"message %d" % next(self.numbers)
        reply = call(master, wire.send(TOPIC, 0, body))
        if reply.code == 0:
            self.acknowledged[int(reply.fields["queueOffset"])] = body
        return reply.code == 0

    def holds_all(self, master: Server) -> bool:
        with wire.Connection(master.port) as connection:
            return self.acknowledged.items() <= connection.read_queue(TOPIC, 0).items()

    def write_through(self, master: Server) -> None:
        wait_until("both in sync", lambda: self.state() == (master.address, 2))
        wait_until("a send", lambda: self.send(master))
        for _ in range(20):
            self.assertTrue(self.send(master))
        wait_until("every acknowledged message", lambda: self.holds_all(master))

    def fail_over_and_back(self) -> None:
        wait_until("both in sync", lambda: self.state()[1] == 2)
        master, slave = sorted(self.brokers, key=lambda each: each.address != self.state()[0])
        self.write_through(master)
        for _ in range(2):
            master.kill()
            master, slave = slave, master
            wait_until("an election", lambda: self.state()[1] == 1)
            slave.start()
            self.write_through(master)
        self.assertEqual(len(self.acknowledged), 63)

    def test_our_brokers_under_apaches_controller(self) -> None:
        self.start("apache", ["hotfire", "hotfire"])
        self.fail_over_and_back()

    def test_a_broker_of_each_kind_under_our_controller(self) -> None:
        self.start("hotfire", ["hotfire", "apache"])
        self.fail_over_and_back()
        group = ("-b", "broker-a")
        said = mqadmin(
            self.namesrv.address, "getSyncStateSet", "-a", self.controller.address, *group
        )
        self.assertIn("#MasterEpoch\t3", said.stdout)
        self.assertEqual(said.stdout.count("InSyncReplica:"), 2)
        said = mqadmin(self.namesrv.address, "getBrokerEpoch", *group)
        self.assertEqual(said.stdout.count("epoch=3"), 2, said.stdout)


if __name__ == "__main__":
    unittest.main()
