"""Hunts with a patched program until a failure is the patch's doing, and counts the CPU time."""

import json
import math
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from variant import Failure

# `--for` is real time, so the budget of CPU time is looked at after each batch instead.
BATCH = 100


@dataclass(frozen=True)
class Result:
    cpu: float  # Seconds, user and system, of the program and its workers.
    scenario: dict[str, Any]  # Of the JSON summary.

    @property
    def failure(self) -> dict[str, Any] | None:
        return next(iter(self.scenario["failures"]), None)


def hotfire(program: Path, folder: Path, *arguments: object) -> Result:
    """Its files go to a new folder inside this one, so that no sweep resumes another."""
    out = tempfile.mkdtemp(prefix=f"{arguments[0]}-", dir=folder)
    words = [str(word) for word in (program, *arguments, "--json", "--out", out)]
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=errors, text=True) as process:
            assert process.stdout is not None
            summary = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            errors.seek(0)
            raise Failure(f"{' '.join(words)} failed:\n{errors.read()}")
    return Result(usage.ru_utime + usage.ru_stime, json.loads(summary)["scenarios"][0])


@dataclass
class Search:
    """From one starting seed."""

    seed: int  # The next.
    cpu: float = 0
    repro: str | None = None


@dataclass(frozen=True)
class Find:
    cpu: float
    invariant: str
    repro: str
    faults: int | None = None  # Of the shrunk repro.


@dataclass
class Hunt:
    scenario: str
    patched: Path
    unpatched: Path
    budget: float  # CPU seconds for each starting seed.
    shrinks: bool
    passed_over: int = 0  # Failures that were not the patch's doing.

    def _run(self, program: Path, *arguments: object) -> Result:
        common = ("--jobs", 1, "--no-shrink")
        return hotfire(program, self.patched.parent, "run", *arguments, *common)

    def _advance(self, search: Search) -> None:
        seeds = ("--seed", search.seed, "--seeds", BATCH, "--fail-fast")
        result = self._run(self.patched, self.scenario, *seeds)
        search.cpu += result.cpu
        search.seed = result.failure["seed"] + 1 if result.failure else search.seed + BATCH
        if not result.failure:
            return
        if self._run(self.unpatched, result.failure["repro"], "--nearby", 0).failure:
            self.passed_over += 1
        else:
            search.repro = result.failure["repro"]

    def _confirm(self, cpu: float, repro: str) -> Find | None:
        faults = None
        if self.shrinks:
            shrunk = hotfire(self.patched, self.patched.parent, "shrink", repro, "--jobs", 1)
            if not shrunk.failure:
                return None
            repro = shrunk.failure["repro"]
            faults = shrunk.scenario["findings"][0]["shrunk"]["faults"]
            # Where the patch shifts the timing, this tries nearby seeds too.
            if self._run(self.unpatched, repro).failure:
                return None
        failure = self._run(self.patched, repro, "--nearby", 0).failure
        return Find(cpu, failure["invariant"], repro, faults) if failure else None

    def median(self, seeds: Sequence[int]) -> Find | None:
        """The searches take turns, and none goes on once it is known to be over the median."""
        searches = [Search(seed) for seed in seeds]
        while True:
            searches.sort(key=lambda search: search.cpu if search.repro else math.inf)
            middle = searches[len(searches) // 2]
            limit = min(middle.cpu, self.budget) if middle.repro else self.budget
            if behind := [each for each in searches if not each.repro and each.cpu < limit]:
                self._advance(min(behind, key=lambda search: search.cpu))
            elif not middle.repro or middle.cpu > self.budget:
                return None
            elif find := self._confirm(middle.cpu, middle.repro):
                return find
            else:
                self.passed_over += 1
                middle.repro = None
