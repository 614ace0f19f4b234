"""One side of the differential proof: a nameserver, a broker, and its answers made comparable.

Only what must differ is normalised. A time becomes the span of the run that it lies in, an address
becomes a name, a log offset becomes its rank among the offsets seen so far, and a set is sorted.
Remarks are wording, and are left out.
"""

import base64
import bisect
import json
from collections import Counter
from pathlib import Path
from typing import Any

from . import known
from .codec import Frame, Record, decode_json, decode_pairs, decode_records
from .known import Row
from .servers import LOOPBACK, Conf, Maker, broker, nameserver
from .wire import Client, Code, log_offset_of

Answer = dict[str, Any]

_WITH_RECORDS = (
    Code.PULL,
    Code.LITE_PULL,
    Code.QUERY_BY_KEY,
    Code.VIEW_BY_ID,
    Code.CONSUME_DIRECTLY,
)
_TIMES = ("timestamp", "storeTimestamp", "indexLastUpdateTimestamp")
_JSON_TIMES = ("lastTimestamp", "lastUpdateTimestamp")
_VERSIONS = ("dataVersion", "mappingDataVersion")  # a time, and a count of internal saves


class Side:
    def __init__(self, maker: Maker, folder: Path, conf: Conf, marks: list[int]) -> None:
        self.namesrv = nameserver(maker, folder / "namesrv")
        self.broker = broker(maker, folder / "broker", self.namesrv.address, conf)
        self.client = Client(self.broker.port)
        self.router = Client(self.namesrv.port)
        self.log_offsets: list[int] = []  # by rank
        self.excused: Counter[Row] = Counter()
        self.recall_handle = ""  # the last one given
        self._marks = marks
        self._names = {self.broker.port: "broker"}

    def normalise(self, asked: int, frame: Frame) -> Answer:
        """An answer to a request with this code, or such a request from the broker."""
        # A port that is used again takes its new name.
        self._names.update({port: name for name, port in self.client.links.items()})
        self._names[self.broker.port] = "broker"
        answer: Answer = {"code": frame.code}
        for name, value in sorted(frame.fields.items()):
            if frame.code == Code.CONSUME_DIRECTLY and name in ("groupSysFlag", "topicSysFlag"):
                self.excused[Row.DIRECT_FLAGS] += 1
            elif frame.code in (0, asked) or name not in ("MSG_REGION", "TRACE_ON"):
                answer[name] = self._field(name, value)
        if frame.body.startswith(b"{"):
            answer["body"] = self._json(decode_json(frame.body))
        elif frame.body and asked in _WITH_RECORDS:
            answer["records"] = [self._record(each) for each in decode_records(frame.body)]
        elif frame.body:
            answer["body"] = frame.body
        return answer

    def offset_id(self, rank: int) -> str:
        return f"7F000001{self.broker.port:08X}{self.log_offsets[rank]:016X}"

    def _rank(self, log_offset: int) -> int:
        if log_offset not in self.log_offsets:
            self.log_offsets.append(log_offset)
        return self.log_offsets.index(log_offset)

    def _time(self, millis: int) -> object:
        return millis if millis < self._marks[0] else f"span {bisect.bisect(self._marks, millis)}"

    def _address(self, address: str) -> str:
        host, _, port = address.partition(":")
        return self._names.get(int(port), address) if host == LOOPBACK else address

    def _host(self, packed: bytes) -> str:
        return self._address(f"{'.'.join(map(str, packed[:4]))}:{int.from_bytes(packed[4:])}")

    def _offset_id(self, text: str) -> object:
        return self._host(bytes.fromhex(text[:16])), self._rank(log_offset_of(text))

    def _field(self, name: str, value: str) -> object:
        if name == "msgId" and len(value) >= 32:
            return [self._offset_id(each) for each in value.split(",")]
        if name == "transactionId":
            return _unique_key(value)
        if name == "indexLastUpdatePhyoffset":
            return self._rank(int(value))
        if name in _TIMES:
            return self._time(int(value))
        if name in ("bornHost", "storeHost"):
            return self._address(value)
        if name == "properties":
            return self._properties(decode_pairs(value))
        if name == "recallHandle":
            self.recall_handle = value
            version, topic, broker_name, _, key = base64.urlsafe_b64decode(value).decode().split()
            return version, topic, broker_name, _unique_key(key)
        return value

    def _properties(self, pairs: list[tuple[str, str]]) -> dict[str, object]:
        keys = [value for name, value in pairs if name == "UNIQ_KEY"]
        properties: dict[str, Any] = dict(pairs)
        if keys:
            self.excused[Row.BATCH_ID] += len(keys) > 1
            properties["UNIQ_KEY"] = _unique_key(keys[0])
        if "ORIGIN_MESSAGE_ID" in properties:
            properties["ORIGIN_MESSAGE_ID"] = self._offset_id(properties["ORIGIN_MESSAGE_ID"])
        if "PUSH_REPLY_TIME" in properties:
            properties["PUSH_REPLY_TIME"] = self._time(int(properties["PUSH_REPLY_TIME"]))
        if "TIMER_OUT_MS" in properties and "TIMER_DELIVER_MS" not in properties:
            properties["TIMER_OUT_MS"] = "counted from its arrival"
        if self.broker.maker == "apache":
            stamps = [properties.pop(name) for name in known.TIMER_STAMPS if name in properties]
            self.excused[Row.TIMER_STAMPS] += bool(stamps)
        return properties

    def _record(self, record: Record) -> dict[str, object]:
        fields = dict(vars(record))
        del fields["pairs"]
        return fields | {
            "log_offset": self._rank(record.log_offset),
            "prepared_offset": record.prepared_offset and [self._rank(record.prepared_offset)],
            "born_host": self._host(record.born_host),
            "store_host": self._host(record.store_host),
            "store_time": self._time(record.store_time),
            "properties": self._properties(record.pairs),
        }

    def _json(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            kept = {}
            for key, member in value.items():
                if row := known.excuse_field(key, member):
                    self.excused[row] += 1
                elif key not in _VERSIONS:
                    kept[key] = self._json(member, key)
            return kept
        if isinstance(value, list):  # every one is a set
            return sorted(map(self._json, value), key=lambda each: json.dumps(each, sort_keys=True))
        if name in _JSON_TIMES:
            return self._time(value)
        if isinstance(value, str) and value.startswith(f"{LOOPBACK}:"):
            return self._address(value)
        return value


def _unique_key(key: str) -> str:
    """Ours are short. A broker makes a long one for a message that has none."""
    return "made by the broker" if len(key) >= 32 else key
