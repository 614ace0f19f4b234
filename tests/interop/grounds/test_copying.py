"""A SYNC_MASTER and its slave without controllers, whose logs do not begin or end together."""

import shutil
import struct
import time
from pathlib import Path

from apache.codec import decode_records
from apache.servers import Conf, Server
from apache.wire import Client, Code, Request, pull, queue_of, send, wait_for

from .stage import (
    EXPIRING,
    FILE_SIZE,
    NO_TOPIC,
    QUEUE_OFFSET,
    SLAVE_TIMEOUT,
    WAIT_MILLIS,
    Stage,
    await_bodies,
    cut_log,
    flip,
    log_files,
    log_from,
    overwrite,
    store,
)

MASTER = {
    "brokerRole": "SYNC_MASTER",
    "totalReplicas": 2,
    "inSyncReplicas": 2,
    "slaveTimeout": WAIT_MILLIS,
    "haSendHeartbeatInterval": 1_000,
}
SLAVE = {"brokerRole": "SLAVE", "brokerId": 1, "haSendHeartbeatInterval": 1_000}
BULKY = bytes(40_000)  # One to a file.


def await_success(client: Client, body: bytes = b".") -> None:
    wait_for("a send to succeed", lambda: client.call(send("Probes", body, {})).code == 0)


def has_slave(master: Server) -> bool:
    """Whether its replication port has a connection."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines())
    return any(row[1].endswith(f":{master.port + 1:04X}") and row[3] == "01" for row in rows)


def pulled_at(client: Client, topic: str, offset: int) -> list[tuple[int, bytes]]:
    """Each record's own queue offset, and its body."""
    wait_for("the topic", lambda: client.call(pull(topic, 0, offset)).code != NO_TOPIC)
    records = decode_records(client.must(pull(topic, 0, offset)).body)
    return [(record.queue_offset, record.body) for record in records]


class Copying(Stage):
    def start_master(self, conf: Conf) -> tuple[Server, Client]:
        master = self.start_broker("master", {**MASTER, **conf})
        return master, self.connect(master)


class Empty(Copying):
    def test_an_empty_slave_starts_at_the_last_file(self) -> None:
        master, client = self.start_master({})
        for _ in range(3):
            store(client, "Orders", BULKY, WAIT="false")
        slave = self.start_broker("slave", SLAVE)
        await_success(client)
        self.assertEqual((log_files(master)[0], log_files(slave)[0]), (0, 2))


class LeftBehind(Copying):
    def test_a_slave_that_lacks_the_end_of_a_cleaned_file_stalls_its_master(self) -> None:
        master, client = self.start_master({**EXPIRING, "cleanResourceInterval": 1_000})
        slave = self.start_broker("slave", SLAVE)
        await_success(client)
        store(client, "Copied", BULKY)
        slave.stop()
        store(client, "Orders", BULKY, WAIT="false")
        wait_for("cleanup", lambda: log_files(master)[0] == 1)
        slave.start()
        if self.maker == "apache":  # Hotfire hangs up on it.
            wait_for("the slave to connect", lambda: has_slave(master))
        await_bodies(client, "Orders", 1)
        for _ in range(5):
            self.assertEqual(client.call(send("Probes", b".", {})).code, SLAVE_TIMEOUT)
        self.assert_pop_waits(client, "Orders", [BULKY])


class BegunAgain(Copying):
    def test_a_slave_puts_a_new_offset_0_at_its_old_end(self) -> None:
        master, client = self.start_master({**EXPIRING, "cleanResourceInterval": 1_000})
        reader = self.connect(self.start_broker("slave", {**SLAVE, "slaveReadEnable": True}))
        await_success(client)
        for topic in ("Orders", "Orders", "Other"):
            store(client, topic, BULKY)
        wait_for("cleanup", lambda: log_files(master)[0] == 2)
        self.assertEqual(reader.max_offset("Orders"), 2)
        client.close()
        master.stop()
        shutil.rmtree(master.store / "consumequeue" / "Orders")
        master.start()
        await_success(client)
        self.assertEqual(client.must(send("Orders", b"anew", {})).fields["queueOffset"], "0")
        wait_for("the slave's queue", lambda: reader.max_offset("Orders") == 3)
        self.assertEqual(pulled_at(reader, "Orders", 2), [(0, b"anew")])

        store(client, "Orders", b"next")
        store(client, "Fence", b".")
        wait_for("the slave's dispatch", lambda: reader.max_offset("Fence"))
        if self.maker == "apache":
            self.assertEqual(pulled_at(reader, "Orders", 2), [(0, b"anew")])
        else:
            self.assertEqual(pulled_at(reader, "Orders", 0), [(0, b"anew"), (1, b"next")])


class Unlisted(Copying):
    def test_a_cleaned_record_with_no_entry_frees_its_offset(self) -> None:
        master, client = self.start_master({**EXPIRING, "cleanResourceInterval": 1_000})
        for topic in ("Orders", "Orders", "Other"):
            store(client, topic, BULKY, WAIT="false")
        wait_for("cleanup", lambda: log_files(master)[0] == 2)
        client.close()
        master.stop()
        (queue,) = (master.store / "consumequeue" / "Orders" / "0").iterdir()
        overwrite(queue, 20, bytes(20))
        master.start()
        answer = client.must(send("Orders", b"anew", {"WAIT": "false"}))
        self.assertEqual(answer.fields["queueOffset"], "1")


class Shifted(Copying):
    def test_a_late_replica_believes_a_flipped_first_offset(self) -> None:
        master, client = self.start_master({})
        for _ in range(2):
            store(client, "Other", BULKY, WAIT="false")
        first = store(client, "Orders", b"first", WAIT="false")
        await_bodies(client, "Orders", 1)
        flip(master, first + QUEUE_OFFSET + 7, 4)
        slave = self.start_broker("slave", {**SLAVE, "slaveReadEnable": True})
        reader = self.connect(slave)
        wait_for("the slave's queue", lambda: reader.max_offset("Orders"))
        self.assertEqual(log_files(slave)[0], 1)
        self.assertEqual((client.max_offset("Orders"), reader.max_offset("Orders")), (1, 5))
        start = reader.must(Request(Code.MIN_OFFSET, queue_of("Orders")))
        self.assertEqual(start.fields["offset"], "4")
        self.assertEqual(pulled_at(reader, "Orders", 4), [(4, b"first")])


class Longer(Copying):
    def test_a_longer_slave_counts_as_a_copy(self) -> None:
        master, client = self.start_master({})
        slave = self.start_broker("slave", SLAVE)
        await_success(client)
        lost = store(client, "Orders", BULKY)
        client.close()
        master.stop()
        cut_log(master, lost)
        master.start()
        await_success(client, b"uncopied")
        codes = []
        for _ in range(100):  # For ten of the slave's reports.
            codes.append(client.call(send("Probes", b"uncopied", {})).code)
            time.sleep(0.1)
        # 4.9 drops it at every second report, and may answer code 11 until it is back.
        self.assertNotIn(SLAVE_TIMEOUT, codes)
        self.assertGreater(codes.count(0), 50)
        self.assertIn(b"uncopied", log_from(master, lost))
        self.assertNotIn(b"uncopied", log_from(slave, lost))


class LongerByBlank(Copying):
    def test_a_slave_at_the_end_of_a_file_gets_nothing_before_it(self) -> None:
        master, client = self.start_master({})
        store(client, "Orders", BULKY, WAIT="false")
        feed = self.enterContext(self.report(master, FILE_SIZE).makefile("rb"))
        self.assertLess(store(client, "Orders", b"passed over", WAIT="false"), FILE_SIZE)
        store(client, "Orders", BULKY, WAIT="false")
        offset = size = 0
        while size == 0:  # A heartbeat.
            offset, size = struct.unpack(">QI", feed.read(12))
        self.assertEqual(offset, FILE_SIZE)


class LongerIn49(Longer):
    release = "4.9.7"  # Maven finds no broker of 4.9.8, whose store is the same.


class OurEmpty(Empty):
    maker = "hotfire"


class OurUnlisted(Unlisted):
    maker = "hotfire"


class OurBegunAgain(BegunAgain):
    maker = "hotfire"


class OurShifted(Shifted):
    maker = "hotfire"


class OurLeftBehind(LeftBehind):
    maker = "hotfire"
