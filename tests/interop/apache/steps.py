"""What the random steps of the differential proof share."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .pair import Pair
from .side import Answer, Side
from .wire import Request

T = TypeVar("T")

TOPICS = ("Orders", "Payments", "Audit")  # never deleted
GROUPS = ("billing", "shipping", "search")
LINKS = ("one", "two", "three")
TAGS = ("red", "green", "blue", "Aa", "BB", "绿")  # Aa and BB have one hash
TAG_FILTERS = ("*", "*", "red", "red || blue", " green||Aa ", "绿", "none")
SQL_FILTERS = (
    "size > 4",
    "size BETWEEN 2 AND 6 AND TAGS IS NOT NULL",
    "TAGS IN ('red', 'BB') OR size = 0",
    "NOT (size <= 3)",
    "region = 'eu' OR region IS NULL",
    "region <> 'us' AND size < 7.5",
    "region CONTAINS 'u' AND region NOT STARTSWITH 'e'",
    "urgent = TRUE",
)
BAD_SQL = ("size >", "(size = 1", "size BETWEEN 1")


@dataclass
class Run:
    pair: Pair
    random: random.Random
    life: int = 0  # how often the brokers have restarted
    numbers: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1))
    stored: list[int] = field(default_factory=list)  # ranks of delivered messages that stay
    halves: list[tuple[int, int]] = field(default_factory=list)  # queue offsets and ranks
    keys: list[tuple[str, str]] = field(default_factory=list)  # topics and unique keys
    resets: set[tuple[str, str, int]] = field(default_factory=set)  # that no pull has taken

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def passing_topic(self) -> str:
        """One that comes and goes. After a crash Apache brings back the queues of such a topic."""
        return f"Passing{self.life}{self.pick('a', 'b')}"

    def group(self) -> str:
        return self.pick(*GROUPS)

    def topic(self) -> str:
        if self.chance(0.7):
            return self.pick(*TOPICS)
        own = (f"%RETRY%{self.group()}", f"%DLQ%{self.group()}")
        return self.pick(self.passing_topic(), self.passing_topic(), "Single", *own)

    def any_topic(self) -> str:
        """For a request that changes nothing."""
        return (
            self.topic() if self.chance(0.9) else self.pick("Nowhere", "TBW102", "a b", "x" * 128)
        )

    def queue(self) -> int:
        return self.pick(0, 0, 0, 1, 1, 2) if self.chance(0.93) else self.pick(3, 4, 9, 2**31 - 1)

    def ask(self, request: Request, link: str = "main") -> Answer:
        request.binary = self.chance(0.3)
        return self.pair.ask(request, link)


def log_offset(rank: int, plus: int = 0) -> Callable[[Side], int]:
    return lambda side: side.log_offsets[rank] + plus


Step = Callable[[Run], Any]
STEPS: dict[Step, float] = {}


def step(weight: float) -> Callable[[Step], Step]:
    def register(function: Step) -> Step:
        STEPS[function] = weight
        return function

    return register
