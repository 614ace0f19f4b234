"""A master that waits for slaves, and a slave that copies its master's tables."""

import itertools
import socket
from typing import ClassVar

from apache.clusters import commit, committed, read_queue
from apache.codec import decode_json
from apache.servers import LOOPBACK, PATIENCE, Server, free_port
from apache.wire import Client, Code, Request, pull, send, wait_for

from .stage import (
    HOUR,
    NO_TOPIC,
    SLAVE_TIMEOUT,
    WAIT_MILLIS,
    Stage,
    await_bodies,
    pop,
    reset,
    send_back,
    store,
)

CONF = {"brokerRole": "SYNC_MASTER", "inSyncReplicas": 3, "slaveTimeout": WAIT_MILLIS}


class NoSlaves(Stage):
    """A send needs two slaves, and there is none but what a case plays."""

    server: ClassVar[Server]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.server = cls.start_broker("master", {**CONF, "totalReplicas": 3})

    def setUp(self) -> None:
        self.client = self.connect(self.server)

    def test_a_pop_waits_for_slaves_and_then_succeeds(self) -> None:
        store(self.client, "Popped", b"late", WAIT="false")
        await_bodies(self.client, "Popped", 1)
        self.assert_pop_waits(self.client, "Popped", [b"late"])
        wait_for("the offset", lambda: committed(self.client, "patient", "Popped") == "1")

    def test_each_revived_message_waits_for_slaves(self) -> None:
        self.only_on_apache()
        for _ in range(3):
            self.assertEqual(self.client.call(send("Revived", b".", {})).code, SLAVE_TIMEOUT)
        self.client.must(pop("Revived", "silent", invisibleTime=5_000))
        await_bodies(self.client, "%RETRY%silent_Revived", 3)
        for one, other in itertools.pairwise(read_queue(self.client, "%RETRY%silent_Revived")):
            self.assertGreater(other.store_time - one.store_time, 0.99 * WAIT_MILLIS)

    def test_a_send_back_does_not_wait_but_a_send_does(self) -> None:
        offset = store(self.client, "Failed", b".", WAIT="false")
        await_bodies(self.client, "Failed", 1)
        self.assertEqual(self.client.call(send_back("giving", offset)).code, 0)
        self.assertEqual(self.client.call(send("%RETRY%giving", b".", {})).code, SLAVE_TIMEOUT)

    def send_as_slave_reports(self, connections: int) -> int:
        """The answer to a send whose record one slave reports on so many connections."""
        before = self.client.max_offset("Counted")
        opaque = self.client.post(send("Counted", b".", {}))
        wait_for("the record", lambda: self.client.max_offset("Counted") > before)
        record = self.client.must(pull("Counted", 0, before)).body
        for _ in range(connections):
            self.report(self.server, int.from_bytes(record[28:36]) + len(record))
        return self.client.collect(opaque).code

    def test_a_master_counts_connections(self) -> None:
        self.assertEqual(self.send_as_slave_reports(1), SLAVE_TIMEOUT)
        self.assertEqual(self.send_as_slave_reports(2), 0)

    def test_a_longer_slave_holds_up_nothing(self) -> None:
        for _ in range(2):
            self.report(self.server, 1 << 30)
        code = self.client.call(send("Ahead", b".", {})).code
        self.assertEqual(code, 0 if self.maker == "apache" else SLAVE_TIMEOUT)


def _delay_progress(client: Client) -> object:
    return decode_json(client.must(Request(Code.ALL_DELAY_OFFSETS)).body)["offsetTable"].get("1")


class OtherBranch(Stage):
    def test_a_slave_takes_the_tables_of_a_log_that_it_lacks(self) -> None:
        slave = self.start_broker("slave", {"messageDelayLevel": "1h"})
        client = self.connect(slave)
        store(client, "Forgotten", bytes(10_000))  # No master's log gets that long.
        store(client, "Delayed", b"skipped", DELAY=1)
        wait_for("dispatch", lambda: client.max_offset("SCHEDULE_TOPIC_XXXX"))
        client.close()
        slave.stop()

        master = self.start_broker("master", {"messageDelayLevel": "1s"})
        writer = self.connect(master)
        store(writer, "Delayed", b"the master's own", DELAY=1)
        wait_for("the master's progress", lambda: _delay_progress(writer) == 1)
        slave.conf |= {"brokerRole": "SLAVE", "brokerId": 1}
        slave.start()
        wait_for("its copy", lambda: _delay_progress(client) == 1)
        client.close()
        master.kill()
        slave.stop()

        slave.conf |= {"brokerRole": "ASYNC_MASTER", "brokerId": 0, "messageDelayLevel": "1s"}
        slave.start()
        store(client, "Delayed", b"later", DELAY=1)
        self.assertEqual(await_bodies(client, "Delayed", 1), [b"later"])
        self.assertEqual(client.call(pull("Forgotten", 0, 0)).code, NO_TOPIC)


class Splice(Stage):
    def test_a_slave_ends_half_a_record_with_whatever_comes_next(self) -> None:
        source = self.start_broker("source", {})
        writer = self.connect(source)
        self.assertEqual(store(writer, "Orders", b"lost", KEYS="old"), 0)
        await_bodies(writer, "Orders", 1)
        lost = writer.must(pull("Orders", 0, 0)).body
        half = lost.index(b"old")
        # The case plays a master that loses the record, and writes another in its place.
        master = self.enterContext(socket.create_server((LOOPBACK, free_port())))
        master.settimeout(PATIENCE)
        fields = {"clusterName": "DefaultCluster", "brokerName": "apart", "brokerId": 0}
        fields |= {"brokerAddr": f"{LOOPBACK}:{master.getsockname()[1] - 1}"}
        fields |= {"haServerAddr": f"{LOOPBACK}:{master.getsockname()[1]}"}
        fields |= {"compressed": False, "bodyCrc32": 0}
        queues = {"readQueueNums": 1, "writeQueueNums": 1, "perm": 6}
        topics = {name: {"topicName": name, **queues} for name in ("Orders", "Payments")}
        wrapped = {"topicConfigTable": topics, "dataVersion": {"counter": 1, "timestamp": 1}}
        table = {"topicConfigSerializeWrapper": wrapped}
        self.connect(self.namesrv).must(Request(Code.REGISTER_BROKER, fields, table))
        conf = {"brokerRole": "SLAVE", "brokerId": 1, "brokerName": "apart"}
        reader = self.connect(self.start_broker("slave", conf))
        for offset, data in ((0, lost[:half]), (half, lost[half:].replace(b"old", b"new"))):
            with master.accept()[0] as link, link.makefile("rb") as reports:
                self.assertEqual(int.from_bytes(reports.read(8)), offset)
                link.sendall(offset.to_bytes(8) + len(data).to_bytes(4) + data)
                while (report := reports.read(8)) != (offset + len(data)).to_bytes(8):
                    self.assertTrue(report, "the slave has closed the connection")
        view = Request(Code.VIEW_BY_ID, {"topic": "Orders", "offset": 0})
        wait_for("the record", lambda: reader.call(view).code == 0)
        self.assertEqual(reader.must(view).body, lost.replace(b"old", b"new"))


class Offsets(Stage):
    def test_a_slave_answers_with_what_its_master_went_back_to(self) -> None:
        master = self.start_broker("master", {"flushConsumerOffsetInterval": HOUR})
        writer = self.connect(master)
        for _ in range(3):
            store(writer, "Orders", b".")
        await_bodies(writer, "Orders", 3)
        commit(writer, "billing", "Orders", 1)
        file = master.store / "config" / "consumerOffset.json"
        wait_for("the only save", lambda: file.exists() and "billing" in file.read_text())
        commit(writer, "billing", "Orders", 3)
        reader = self.connect(self.start_broker("slave", {"brokerRole": "SLAVE", "brokerId": 1}))

        def await_answer(offset: str) -> None:
            wait_for(f"offset {offset}", lambda: committed(reader, "billing", "Orders") == offset)

        await_answer("3")
        writer.close()
        master.kill()
        master.start()
        await_answer("1")
        writer.must(reset("billing", "Orders", 0))
        await_answer("0")


class OurSplice(Splice):
    maker = "hotfire"


class OurOffsets(Offsets):
    maker = "hotfire"


class OurNoSlaves(NoSlaves):
    maker = "hotfire"


class OurOtherBranch(OtherBranch):
    maker = "hotfire"
