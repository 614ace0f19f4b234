"""What the cases share: servers that last for a class, requests, and edits of a store."""

import socket
import tempfile
import time
import unittest
from contextlib import closing
from pathlib import Path
from typing import ClassVar

from apache.artifacts import RELEASE
from apache.clusters import PATIENT, SMALL_FILES, read_queue
from apache.codec import Frame, decode_records
from apache.servers import LOOPBACK, PATIENCE, Conf, Maker, Server, broker, nameserver
from apache.wire import Client, Code, Request, log_offset_of, queue_of, send, wait_for

FILE_SIZE = SMALL_FILES["mappedFileSizeCommitLog"]
# Where a record has these.
MAGIC, QUEUE_NUMBER, QUEUE_OFFSET, STORE_TIME, RETRIES, BODY = 4, 12, 20, 56, 72, 88
SLAVE_TIMEOUT, NO_TOPIC, PULL_AGAIN, OFFSET_MOVED = 12, 17, 20, 21
INVALID_PARAMETER = 29
HOUR = 3_600_000
# Settings under which cleanup takes every file but the last.
EXPIRING = {"fileReservedTime": 0, "deleteWhen": ";".join(f"{hour:02}" for hour in range(24))}
WAIT_MILLIS = 2_000  # for slaves


class Stage(unittest.TestCase):
    """A subclass that changes `maker` runs the same cases on Hotfire's broker."""

    maker: ClassVar[Maker] = "apache"
    release: ClassVar[str] = RELEASE
    folder: ClassVar[Path]
    namesrv: ClassVar[Server]

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="hotfire-")))
        cls.namesrv = cls.enterClassContext(nameserver("hotfire", cls.folder / "namesrv"))

    @classmethod
    def start_broker(cls, name: str, conf: Conf) -> Server:
        conf = {**SMALL_FILES, **PATIENT, "reviveQueueNum": 1, **conf}
        server = broker(cls.maker, cls.folder / name, cls.namesrv.address, conf)
        server.release = cls.release
        return cls.enterClassContext(server)

    def connect(self, server: Server) -> Client:
        return self.enterContext(closing(Client(server.port)))

    def report(self, master: Server, log_end: int) -> socket.socket:
        """As a slave does when it connects. The connection stays open."""
        link = self.enterContext(socket.create_connection((LOOPBACK, master.port + 1), PATIENCE))
        link.sendall(log_end.to_bytes(8))
        return link

    def assert_pop_waits(self, client: Client, topic: str, bodies: list[bytes]) -> None:
        began = time.monotonic()
        self.assertEqual(bodies_of(client.must(pop(topic, "patient"))), bodies)
        self.assertGreater(time.monotonic() - began, 0.99 * WAIT_MILLIS / 1000)

    def only_on_apache(self) -> None:
        if self.maker != "apache":
            self.skipTest("Hotfire differs: see docs/grounds.md")


def store(client: Client, topic: str, body: bytes, **properties: object) -> int:
    """Sends to queue 0, and yields the log offset."""
    return log_offset_of(client.must(send(topic, body, properties)).fields["msgId"])


def await_bodies(client: Client, topic: str, count: int) -> list[bytes]:
    wait_for(f"{count} in {topic}", lambda: len(read_queue(client, topic)) >= count)
    return [record.body for record in read_queue(client, topic)]


def bodies_of(answer: Frame) -> list[bytes]:
    return [record.body for record in decode_records(answer.body)]


def pop(topic: str, group: str, **changes: object) -> Request:
    fields = {
        **queue_of(topic),
        "consumerGroup": group,
        "maxMsgNums": 32,
        "invisibleTime": HOUR,
        "pollTime": 0,
        "bornTime": 0,
        "initMode": 0,
    }
    return Request(Code.POP, {**fields, **changes})


def send_back(group: str, log_offset: int, level: int = 1) -> Request:
    """Level -1 asks for a dead letter."""
    fields = {"group": group, "offset": log_offset, "delayLevel": level, "originTopic": "Any"}
    return Request(Code.SEND_BACK, fields)


def reset(group: str, topic: str, millis: int) -> Request:
    fields = {"group": group, "topic": topic, "timestamp": millis, "isForce": True}
    return Request(Code.RESET_OFFSETS, fields)


def overwrite(file: Path, offset: int, data: bytes) -> None:
    with file.open("r+b") as opened:
        opened.seek(offset)
        opened.write(data)


def _log_file(server: Server, offset: int) -> Path:
    return server.store / "commitlog" / f"{offset - offset % FILE_SIZE:020}"


def log_files(server: Server) -> list[int]:
    """Their numbers. Apache makes the next file ahead of its use."""
    return sorted(int(file.name) // FILE_SIZE for file in (server.store / "commitlog").iterdir())


def log_from(server: Server, offset: int) -> bytes:
    """The rest of that file."""
    return _log_file(server, offset).read_bytes()[offset % FILE_SIZE :]


def overwrite_log(server: Server, offset: int, data: bytes) -> None:
    overwrite(_log_file(server, offset), offset % FILE_SIZE, data)


def cut_log(server: Server, offset: int) -> None:
    """In its last file."""
    overwrite_log(server, offset, bytes(len(log_from(server, offset))))


def flip(server: Server, offset: int, bit: int = 1) -> None:
    overwrite_log(server, offset, bytes([log_from(server, offset)[0] ^ bit]))


def flip_real_queue(server: Server, offset: int) -> None:
    """Turns the queue for which this record waits from 0 into 4."""
    name = b"REAL_QID\x01"
    flip(server, offset + log_from(server, offset).index(name) + len(name), 4)
