"""Just enough of the remoting protocol to send and pull, and to do either wrongly."""

import json
import socket
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

Fields = Mapping[str, object]

PULL = 11
CREATE_TOPIC = 17
ROUTE = 105
SEND = 310

NO_TOPIC = 17  # A response code.

PATIENCE = 60.0  # Seconds for an answer.
_VERSION = 479


@dataclass(frozen=True)
class Reply:
    code: int
    opaque: int
    remark: str
    fields: dict[str, str]
    body: bytes


def framed(header: bytes, body: bytes = b"", serialization: int = 0) -> bytes:
    sizes = struct.pack(">II", 4 + len(header) + len(body), serialization << 24 | len(header))
    return sizes + header + body


def request(code: int, fields: Fields | None = None, body: bytes = b"", opaque: int = 0) -> bytes:
    header = {
        "code": code,
        "extFields": {key: str(value) for key, value in (fields or {}).items()},
        "flag": 0,
        "language": "JAVA",
        "opaque": opaque,
        "version": _VERSION,
    }
    return framed(json.dumps(header).encode(), body)


def send(topic: str, queue: int, body: bytes, opaque: int = 0, key: str = "") -> bytes:
    """Creates the topic, with four queues, if it is new."""
    properties = f"KEYS\x01{key}\x02" if key else ""
    values = ["senders", topic, "TBW102", 4, queue, 0, 0, 0, properties]
    return request(SEND, dict(zip("abcdefghi", values, strict=True)), body, opaque)


def pull(topic: str, queue: int, offset: int, hold_millis: int = 0, padding: bytes = b"") -> bytes:
    fields = {
        "consumerGroup": "readers",
        "topic": topic,
        "queueId": queue,
        "queueOffset": offset,
        "maxMsgNums": 32,
        "sysFlag": 6 if hold_millis else 4,
        "commitOffset": 0,
        "suspendTimeoutMillis": hold_millis,
        "subscription": "*",
        "subVersion": 0,
    }
    return request(PULL, fields, padding)


def records(log: bytes) -> Iterator[tuple[int, bytes]]:
    """The queue offset and the body of each record."""
    at = 0
    while at < len(log):
        size, offset, body_size = struct.unpack_from(">I16xQ56xI", log, at)
        yield offset, log[at + 88 : at + 88 + body_size]
        at += size


class Connection:
    """To a port of 127.0.0.1. Its calls raise ConnectionError once the server has closed it."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self.socket.makefile("rb")

    def write(self, data: bytes) -> None:
        self.socket.sendall(data)

    def _take(self, size: int) -> bytes:
        data = self._input.read(size)
        if len(data) < size:
            raise ConnectionResetError("the server closed the connection")
        return data

    def read(self) -> Reply:
        size, header_size = struct.unpack(">II", self._take(8))
        header = json.loads(self._take(header_size))
        body = self._take(size - 4 - header_size)
        fields = header.get("extFields", {})
        return Reply(header["code"], header["opaque"], header.get("remark", ""), fields, body)

    def call(self, frame: bytes) -> Reply:
        self.write(frame)
        return self.read()

    def read_queue(self, topic: str, queue: int, start: int = 0) -> dict[int, bytes]:
        """The bodies by their offsets, from `start` to the end."""
        bodies: dict[int, bytes] = {}
        while (reply := self.call(pull(topic, queue, start))).code == 0:
            bodies.update(records(reply.body))
            start = int(reply.fields["nextBeginOffset"])
        return bodies

    def close(self) -> None:
        self._input.close()
        self.socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
