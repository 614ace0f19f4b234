"""How a program is timed, and how a figure becomes a row of the table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Subject = TypeVar("Subject")


class Failure(Exception):
    """A program that was being timed failed, as a run does that has a violation."""


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path  # Temporary.
    quick: bool

    @property
    def hotfire(self) -> Path:
        return self.build / "hotfire"

    def rounds(self, usual: int) -> int:
        return 1 if self.quick else usual


@dataclass(frozen=True, order=True)
class Cost:
    cpu: float  # Seconds, user and system, of the program and its workers.
    wall: float
    mebibytes: float  # The peak of the largest of those processes.
    output: str


def cost_of(*command: object, status: int = 0) -> Cost:
    # GNU time reads the peak, since a child of ours would start with this process's own.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        words = ["/usr/bin/time", "-qf%M", f"--output={peak.name}", *map(str, command)]
        began = time.monotonic()
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=errors, text=True) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, ending, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        if os.waitstatus_to_exitcode(ending) != status:
            errors.seek(0)
            raise Failure(f"{' '.join(words[3:])} failed:\n{errors.read()}{output}")
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024, output)


def median_cost(rounds: int, *command: object) -> Cost:
    return sorted(cost_of(*command) for _ in range(rounds))[rounds // 2]


def medians(
    rounds: int, figure: Callable[[Subject], float], subjects: Iterable[Subject]
) -> list[float]:
    """The subjects take turns, so that a change in the machine's load strikes them all."""
    subjects = list(subjects)
    samples = [[figure(subject) for subject in subjects] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def say(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr)


def number(value: float) -> str:
    """To three significant digits."""
    value = float(f"{value:.3g}")
    if value >= 1e6:
        return f"{value / 1e6:g}M"
    return f"{value:,g}"


def target(text: str, met: bool) -> str:
    return f"{text}: {'met' if met else '**missed**'}"


def row(workload: str, figure: str = "", peak: float = 0, beside: str = "", goal: str = "") -> None:
    cells = workload, figure, number(peak) if peak else "", beside, goal
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(text: str) -> None:
    row(f"**{text}**")


def print_header() -> None:
    print("| Workload | Hotfire | Peak MiB | Compared | Target |\n|---|---|---|---|---|")
