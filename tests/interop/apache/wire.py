"""A client that speaks raw frames, and the requests that both proofs make."""

import itertools
import json
import select
import socket
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from .codec import ONE_WAY, RESPONSE, Frame, decode_frame, encode_frame, encode_properties
from .servers import LOOPBACK, PATIENCE


class Code(IntEnum):
    SEND_V1 = 10
    PULL = 11
    QUERY_BY_KEY = 12
    QUERY_OFFSET = 14
    UPDATE_OFFSET = 15
    CREATE_TOPIC = 17
    ALL_TOPICS = 21
    SEARCH_BY_TIME = 29
    MAX_OFFSET = 30
    MIN_OFFSET = 31
    EARLIEST_TIME = 32
    VIEW_BY_ID = 33
    HEARTBEAT = 34
    UNREGISTER_CLIENT = 35
    SEND_BACK = 36
    END_TRANSACTION = 37
    CONSUMER_LIST = 38
    CHECK_TRANSACTION = 39
    CONSUMERS_CHANGED = 40
    LOCK = 41
    UNLOCK = 42
    ALL_OFFSETS = 43
    ALL_DELAY_OFFSETS = 45
    CHECK_SUBSCRIPTION = 46
    PUT_VALUE = 100
    GET_VALUE = 101
    DELETE_VALUE = 102
    REGISTER_BROKER = 103
    UNREGISTER_BROKER = 104
    ROUTE = 105
    CLUSTERS = 106
    SET_GROUP = 200
    ALL_GROUPS = 201
    TOPIC_STATS = 202
    CONSUMER_CONNECTIONS = 203
    PRODUCER_CONNECTIONS = 204
    WIPE_WRITE_PERMISSION = 205
    ROUTED_TOPICS = 206
    DELETE_GROUP = 207
    CONSUME_STATS = 208
    DELETE_TOPIC = 215
    DELETE_ROUTE = 216
    LIST_VALUES = 219
    RESET_OFFSETS = 222
    TOPICS_OF_CLUSTER = 224
    GROUPS_OF_TOPIC = 300
    SYSTEM_TOPICS = 305
    RUNNING_INFO = 307
    CONSUME_DIRECTLY = 309
    SEND = 310
    SEND_BATCH = 320
    QUERY_DATA_VERSION = 322
    REPLY_V1 = 324
    REPLY = 325
    PUSH_REPLY = 326
    ADD_WRITE_PERMISSION = 327
    TOPICS_OF_GROUP = 343
    TOPIC_CONFIG = 351
    GROUP_CONFIG = 352
    LITE_PULL = 361
    RECALL = 370
    SET_REQUEST_MODE = 401
    GROUP_MEMBERS = 901
    ELECT = 1002
    REPLICA_INFO = 1004
    UNKNOWN = 7777
    POP = 200050


@dataclass
class Request:
    code: Code
    fields: dict[str, Any] = field(default_factory=dict)
    body: bytes | Mapping[str, Any] = b""  # a mapping goes as JSON
    binary: bool = False
    one_way: bool = False


def now_millis() -> int:
    return time.time_ns() // 1_000_000


def wait_for(what: str, done: Callable[[], object], seconds: float = PATIENCE) -> None:
    deadline, nap = time.monotonic() + seconds, 0.001
    while not done():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds:.0f} s in vain for {what}")
        time.sleep(nap)
        nap = min(2 * nap, 0.1)


class Client:
    """Named connections to one server. It answers the server's requests with success."""

    def __init__(self, port: int) -> None:
        self.heard: list[tuple[str, Frame]] = []  # those requests, and their connections
        self._port = port
        self._links: dict[str, socket.socket] = {}
        self._answers: dict[int, Frame] = {}
        self._opaques = itertools.count(1)

    @property
    def links(self) -> dict[str, int]:
        """The local port of each connection."""
        return {name: link.getsockname()[1] for name, link in self._links.items()}

    def post(self, request: Request, link: str = "main") -> int:
        """Sends it, and returns what `collect` takes."""
        if link not in self._links:
            self._links[link] = socket.create_connection((LOOPBACK, self._port), PATIENCE)
            self._links[link].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        fields = {
            k: json.dumps(v) if isinstance(v, bool) else str(v) for k, v in request.fields.items()
        }
        body = (
            request.body if isinstance(request.body, bytes) else json.dumps(request.body).encode()
        )
        flag, opaque = ONE_WAY * request.one_way, next(self._opaques)
        frame = Frame(request.code, fields, body, opaque, flag, binary=request.binary)
        self._links[link].sendall(encode_frame(frame))
        return opaque

    def collect(self, opaque: int) -> Frame:
        while opaque not in self._answers:
            ready = select.select(list(self._links.values()), [], [], PATIENCE)[0]
            if not ready:
                raise AssertionError("a request got no answer")
            for name, link in self._links.items():
                if link in ready:
                    self._receive(name, link)
        return self._answers.pop(opaque)

    def call(self, request: Request, link: str = "main") -> Frame:
        return self.collect(self.post(request, link))

    def must(self, request: Request, link: str = "main") -> Frame:
        answer = self.call(request, link)
        if answer.code != 0:
            raise AssertionError(f"{request.code.name} got code {answer.code}: {answer.remark}")
        return answer

    def close(self, *links: str) -> None:
        """These connections, or all. The next request opens a new one."""
        for name in links or list(self._links):
            if name in self._links:
                self._links.pop(name).close()

    def max_offset(self, topic: str, queue: int = 0) -> int:
        return int(self.must(Request(Code.MAX_OFFSET, queue_of(topic, queue))).fields["offset"])

    def _receive(self, name: str, link: socket.socket) -> None:
        def read(size: int) -> bytes:
            data = b""
            while len(data) < size:
                if not (more := link.recv(size - len(data))):
                    raise AssertionError(f"the server closed the connection '{name}'")
                data += more
            return data

        frame = decode_frame(read(int.from_bytes(read(4))))
        if frame.flag & RESPONSE:
            self._answers[frame.opaque] = frame
            return
        self.heard.append((name, frame))
        if not frame.flag & ONE_WAY:
            link.sendall(encode_frame(Frame(0, {}, b'{"said":"yes"}', frame.opaque, RESPONSE)))


def queue_of(topic: str, queue: int = 0) -> dict[str, Any]:
    return {"topic": topic, "queueId": queue}


def send(
    topic: str,
    body: bytes,
    properties: Mapping[str, object],
    code: Code = Code.SEND,
    **changes: object,
) -> Request:
    """`changes` are to the header, by the names of request 10."""
    fields: dict[str, Any] = {
        "producerGroup": "shop",
        "topic": topic,
        "defaultTopic": "TBW102",
        "defaultTopicQueueNums": 4,
        "queueId": 0,
        "sysFlag": 0,
        "bornTimestamp": now_millis(),
        "flag": 0,
        "properties": encode_properties(properties),
        "reconsumeTimes": 0,
        "unitMode": False,
        "maxReconsumeTimes": None,
        "batch": code == Code.SEND_BATCH,
        **changes,
    }
    names = fields if code in (Code.SEND_V1, Code.REPLY_V1) else "abcdefghijklm"
    named = zip(names, fields.values(), strict=True)
    return Request(code, {name: value for name, value in named if value is not None}, body)


def pull(topic: str, queue: int, offset: int, **changes: object) -> Request:
    fields = {
        **queue_of(topic, queue),
        "consumerGroup": "reader",
        "queueOffset": offset,
        "maxMsgNums": 32,
        "sysFlag": 4,  # it brings its own subscription
        "commitOffset": 0,
        "suspendTimeoutMillis": 0,
        "subscription": "*",
        "subVersion": 0,
        "expressionType": "TAG",
    }
    return Request(Code.PULL, {**fields, **changes})


def create_topic(topic: str, queues: int, **changes: object) -> Request:
    fields = {
        "topic": topic,
        "defaultTopic": "TBW102",
        "readQueueNums": queues,
        "writeQueueNums": queues,
        "perm": 6,
        "topicFilterType": "SINGLE_TAG",
        "order": False,
    }
    return Request(Code.CREATE_TOPIC, {**fields, **changes})


def end_transaction(queue_offset: int, log_offset: object, outcome: int) -> Request:
    """8 commits, and 12 rolls back."""
    fields = {
        "producerGroup": "shop",
        "tranStateTableOffset": queue_offset,
        "commitLogOffset": log_offset,
        "commitOrRollback": outcome,
        "fromTransactionCheck": False,
        "msgId": "0",
    }
    return Request(Code.END_TRANSACTION, fields)


def producer_heartbeat(client_id: str) -> Request:
    return Request(
        Code.HEARTBEAT, {}, {"clientID": client_id, "producerDataSet": [{"groupName": "shop"}]}
    )


def log_offset_of(offset_id: str) -> int:
    return int(offset_id[16:], 16)
