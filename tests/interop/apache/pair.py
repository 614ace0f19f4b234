"""Apache and Hotfire side by side: each request goes to both, and their answers must be equal."""

import dataclasses
import time
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .codec import decode_json
from .known import Row
from .side import Answer, Side
from .wire import Client, Code, Request, create_topic, now_millis, send, wait_for

INSTANT_LEVELS = 5
CONF = {
    "messageDelayLevel": " ".join(["0s"] * INSTANT_LEVELS + ["5h", "10h"]),
    "timerPrecisionMs": 100,
    "mappedFileSizeCommitLog": 1 << 18,
    "maxMessageSize": 1 << 16,
    "maxHashSlotNum": 1000,
    "maxIndexNum": 100_000,
    "messageIndexSafe": True,  # or Apache loses keys in a crash
    "enablePropertyFilter": True,
    "recallMessageEnable": True,
    "traceTopicEnable": True,
    "flushConsumerOffsetInterval": 500,
    "flushDelayOffsetInterval": 500,
    # What these decide depends on the moment, or on how busy the machine is.
    "transactionTimeOut": 86_400_000,
    "transactionCheckInterval": 86_400_000,
    "brokerFastFailureEnable": False,
    "osPageCacheBusyTimeOutMills": 600_000,
}


class Mismatch(AssertionError):
    pass


def _differences(apache: Any, ours: Any, path: str = "") -> Iterator[str]:
    if isinstance(apache, dict) and isinstance(ours, dict):
        for key in sorted(apache.keys() | ours.keys()):
            yield from _differences(apache.get(key), ours.get(key), f"{path}/{key}")
    elif isinstance(apache, list) and isinstance(ours, list) and len(apache) == len(ours):
        for index, both in enumerate(zip(apache, ours, strict=True)):
            yield from _differences(*both, f"{path}/{index}")
    elif apache != ours:
        yield f"{path}\n    Apache:  {apache!r:.600}\n    Hotfire: {ours!r:.600}"


class Pair:
    """A field of a request may be a function of the side, as a log offset must be."""

    def __init__(self, folder: Path) -> None:
        self.marks = [now_millis()]  # moments at which neither side was storing anything
        self.sides = (
            Side("apache", folder / "apache", CONF, self.marks),
            Side("hotfire", folder / "hotfire", CONF, self.marks),
        )
        self.compared: Counter[tuple[str, int]] = Counter()  # by request and answer's code
        self.recent: deque[str] = deque(maxlen=12)

    def start(self) -> None:
        for side in self.sides:
            side.namesrv.start()
            side.broker.start()
        self.ask(create_topic("Fence", 1))
        self._await_routes()

    def kill(self) -> None:
        for side in self.sides:
            for client, server in ((side.client, side.broker), (side.router, side.namesrv)):
                client.close()
                server.kill()

    def post(self, request: Request, link: str = "main") -> list[int]:
        """The link "namesrv" leads to the nameserver."""
        self.recent.append(f"{link}: {request.code.name} {request.fields} {request.body!r:.300}")
        opaques = []
        for side in self.sides:
            fields = {k: v(side) if callable(v) else v for k, v in request.fields.items()}
            own = dataclasses.replace(request, fields=fields)
            opaques.append(self._client(side, link).post(own, link))
        return opaques

    def collect(self, request: Request, opaques: list[int], link: str = "main") -> Answer:
        return self._compare(request.code.name, *self._answers(request, opaques, link))

    def ask(self, request: Request, link: str = "main") -> Answer:
        return self.collect(request, self.post(request, link), link)

    def ask_each(self, request: Request, link: str = "main") -> list[Answer]:
        """Apache's answer and ours, not compared."""
        return self._answers(request, self.post(request, link), link)

    def ask_patiently(self, request: Request, link: str) -> Answer:
        """For a question about what either side learns in the background."""
        deadline = time.monotonic() + 10
        apache, ours = self.ask_each(request, link)
        while apache != ours and time.monotonic() < deadline:
            time.sleep(0.05)
            self.recent.pop()
            apache, ours = self.ask_each(request, link)
        return self._compare(request.code.name, apache, ours)

    def ask_differently(self, request: Request, row: Row, apache: int, ours: int) -> None:
        """For a listed difference, which must show in just these codes."""
        opaques = self.post(request)
        codes = [side.client.collect(o).code for side, o in zip(self.sides, opaques, strict=True)]
        if codes != [apache, ours]:
            raise Mismatch(f"'{row.value}' is listed as codes {[apache, ours]}, and got {codes}")
        self.sides[0].excused[row] += 1

    def compare_heard(self, patiently: bool = False) -> None:
        """What the brokers have asked of their clients since the last time."""
        deadline = time.monotonic() + 10 * patiently
        apache, ours = map(_heard, self.sides)
        while apache != ours and time.monotonic() < deadline:
            apache, ours = map(_heard, self.sides)
        self._compare("requests of the broker", apache, ours)
        for side in self.sides:
            side.client.heard.clear()

    def mark(self) -> int:
        time.sleep(0.002)
        self.marks.append(now_millis())
        time.sleep(0.002)
        return self.marks[-1]

    def await_message(self, topic: str, offset: int) -> None:
        for side in self.sides:
            _await_message(side, topic, offset)

    def settle(self, delays: bool = False) -> None:
        """Waits until all that was stored can be read, and what is due has been delivered."""
        self._fence()
        if delays:
            for side in self.sides:
                _await_delays(side.client)
            self._fence()

    def restart(self, clean: bool) -> None:
        self.recent.append("a clean restart" if clean else "a kill and a restart")
        for side in self.sides:
            side.router.close()  # here and below, since it could be idle for too long
        for side in self.sides:
            if not clean:
                _await_saves(side)
            side.client.close()
            side.client.heard.clear()
            if clean:
                side.broker.stop()
            else:
                side.broker.kill()
            wait_for("the route to go", lambda: not _is_routed(side))  # noqa: B023
            side.router.close()
            side.broker.start()
        for side in self.sides:
            side.client.close()
        self._await_routes()
        self.settle()

    def _await_routes(self) -> None:
        wait_for("the brokers to register", lambda: all(map(_is_routed, self.sides)))

    def _fence(self) -> None:
        """Both dispatch in the order of the log."""
        fence = send("Fence", b".", {"UNIQ_KEY": "fence"})
        offset = int(self.ask(fence)["queueOffset"])
        self.recent.pop()
        self.compared[Code.SEND.name, 0] -= 1
        self.await_message("Fence", offset)

    def _answers(self, request: Request, opaques: list[int], link: str) -> list[Answer]:
        return [
            side.normalise(request.code, self._client(side, link).collect(opaque))
            for side, opaque in zip(self.sides, opaques, strict=True)
        ]

    def _compare(self, what: str, apache: Answer, ours: Answer) -> Answer:
        if apache != ours:
            raise Mismatch("\n  ".join([f"{what} differs in", *_differences(apache, ours)][:9]))
        self.compared[what, apache["code"]] += 1
        return apache

    @staticmethod
    def _client(side: Side, link: str) -> Client:
        return side.router if link == "namesrv" else side.client


def _await_message(side: Side, topic: str, offset: int) -> None:
    what = f"{side.broker.maker} to have offset {offset} of {topic}"
    wait_for(what, lambda: side.client.max_offset(topic) > offset, 60)


def _heard(side: Side) -> Answer:
    for link in side.client.links:  # whatever was sent on it comes before this answer
        side.client.call(Request(Code.UNKNOWN), link)
    ordered = sorted(side.client.heard, key=lambda each: (each[0], sorted(each[1].fields.items())))
    return {"code": 0, "heard": [side.normalise(f.code, f) | {"link": n} for n, f in ordered]}


def _is_routed(side: Side) -> bool:
    return side.router.call(Request(Code.ROUTE, {"topic": "Fence"}), "namesrv").code == 0


def _offset_table(client: Client, code: Code) -> Any:
    return decode_json(client.must(Request(code)).body)["offsetTable"]


def _await_delays(client: Client) -> None:
    ends = [client.max_offset("SCHEDULE_TOPIC_XXXX", queue) for queue in range(INSTANT_LEVELS)]

    def delivered() -> bool:
        table = _offset_table(client, Code.ALL_DELAY_OFFSETS)
        return all(table.get(str(queue + 1), 0) == end for queue, end in enumerate(ends))

    wait_for("delayed messages", delivered)


def _await_saves(side: Side) -> None:
    """What a kill loses of the last moments is chance, so it comes when there is none of that."""

    def is_saved(name: str, code: Code) -> bool:
        table = _offset_table(side.client, code)
        try:
            saved = decode_json((side.broker.store / "config" / name).read_bytes())
        except (FileNotFoundError, ValueError):  # Apache writes in place
            return not table
        return bool(saved["offsetTable"] == table)

    time.sleep(3)  # for the timers' progress
    wait_for("the offsets to be saved", lambda: is_saved("consumerOffset.json", Code.ALL_OFFSETS))
    wait_for("the delays to be saved", lambda: is_saved("delayOffset.json", Code.ALL_DELAY_OFFSETS))
