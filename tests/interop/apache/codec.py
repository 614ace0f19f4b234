"""RocketMQ's formats: frames, records, batches, properties and fastjson's dialect of JSON."""

import json
import re
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

VERSION = 479  # 5.3.3
RESPONSE, ONE_WAY = 1, 2


@dataclass
class Frame:
    code: int
    fields: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    opaque: int = 0
    flag: int = 0
    remark: str = ""
    binary: bool = False


def _counted(length_format: str, data: bytes) -> bytes:
    return struct.pack(length_format, len(data)) + data


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.rest = memoryview(data)

    def take(self, size: int) -> bytes:
        if size > len(self.rest):
            raise ValueError("the data is cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return bytes(taken)

    def numbers(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def counted(self, length_format: str) -> bytes:
        return self.take(self.numbers(length_format)[0])


def encode_frame(frame: Frame) -> bytes:
    if frame.binary:
        fields = b"".join(
            _counted(">H", key.encode()) + _counted(">I", value.encode())
            for key, value in frame.fields.items()
        )
        header = struct.pack(">hBhiiI", frame.code, 0, VERSION, frame.opaque, frame.flag, 0)
        header += _counted(">I", fields)
    else:
        envelope = {"code": frame.code, "flag": frame.flag, "opaque": frame.opaque}
        sender = {"language": "JAVA", "version": VERSION}
        header = json.dumps({**envelope, **sender, "extFields": frame.fields}).encode()
    kind_and_size = struct.pack(">I", frame.binary << 24 | len(header))
    return _counted(">I", kind_and_size + header + frame.body)


def decode_frame(data: bytes) -> Frame:
    """`data` is what follows the frame's length."""
    size = int.from_bytes(data[1:4])
    header, body = data[4 : 4 + size], data[4 + size :]
    if data[0] == 0:
        read = json.loads(header)
        fields, remark = read.get("extFields", {}), read.get("remark", "")
        return Frame(read["code"], fields, body, read["opaque"], read["flag"], remark)
    reader = _Reader(header)
    code, _, _, opaque, flag = reader.numbers(">hBhii")
    frame = Frame(code, {}, body, opaque, flag, reader.counted(">I").decode(), binary=True)
    pairs = _Reader(reader.counted(">I"))
    while pairs.rest:
        key = pairs.counted(">H").decode()
        frame.fields[key] = pairs.counted(">I").decode()
    return frame


def encode_properties(properties: Mapping[str, object]) -> str:
    return "".join(f"{name}\1{value}\2" for name, value in properties.items())


def encode_batch_item(body: bytes, properties: Mapping[str, object], flag: int = 0) -> bytes:
    tail = _counted(">I", body) + _counted(">H", encode_properties(properties).encode())
    return struct.pack(">Iqi", 16 + len(tail), 0, flag) + tail


@dataclass
class Record:
    magic: int
    body_crc: int
    queue: int
    flag: int
    queue_offset: int
    log_offset: int
    sys_flag: int
    born_time: int
    born_host: bytes
    store_time: int
    store_host: bytes
    reconsume_times: int
    prepared_offset: int
    body: bytes
    topic: str
    pairs: list[tuple[str, str]]  # the properties, among which a name can stand twice

    @property
    def properties(self) -> dict[str, str]:
        return dict(self.pairs)


def decode_pairs(text: str) -> list[tuple[str, str]]:
    parts = (pair.partition("\1") for pair in text.split("\2") if pair)
    return [(name, value) for name, _, value in parts if value]  # as clients read them


def decode_records(data: bytes) -> Iterator[Record]:
    records = _Reader(data)
    while records.rest:
        reader = _Reader(records.take(records.numbers(">I")[0] - 4))
        parts = list(reader.numbers(">IIiiqqiq8sq8siq"))
        parts += [reader.counted(">I"), reader.counted(">B").decode()]
        yield Record(*parts, *[decode_pairs(reader.counted(">H").decode())])


_STRING_OR_ODD_KEY = re.compile(r'"(?:[^"\\]|\\.)*"|(?<=[{,])\s*(-?\d+|\{[^{}]*\})(?=:)')


def decode_json(data: bytes) -> Any:
    """fastjson lets a number or an object be a key. Such keys come back as strings."""

    def quote(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        return json.dumps(json.dumps(json.loads(match[1]), sort_keys=True))

    return json.loads(_STRING_OR_ODD_KEY.sub(quote, data.decode()))
