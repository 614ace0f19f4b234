"""Times the simulated cluster, through the hotfire program and the C++ API."""

import json
import os
from dataclasses import dataclass

import workloads
from measure import Bench, Cost, Failure, heading, median_cost, medians, number, row, target
from workloads import Keys

STANDARD_SEEDS = 40
HUNT_SEEDS = 200
NOISE = 1.2  # How much faster than the work its cost may seem to grow.


@dataclass(frozen=True)
class Run:
    cost: Cost
    runs: int
    messages: int  # Consumed, by each group or broadcasting member.

    @property
    def rate(self) -> float:
        return self.messages / self.cost.cpu


def time_hotfire(bench: Bench, rounds: int, *words: object) -> Cost:
    # Its reports go below the build folder. With --out, `replay` would also record a timeline.
    return median_cost(bench.rounds(rounds), "env", "-C", bench.build, bench.hotfire, *words)


def simulate(bench: Bench, scenario: Keys, rounds: int, command: str, *options: str) -> Run:
    file = bench.folder / "scenario.yaml"
    file.write_text(json.dumps(scenario))
    cost = time_hotfire(bench, rounds, command, file, *options, "--json")
    (summary,) = json.loads(cost.output)["scenarios"]
    if summary["counts"]["consumed"] == 0:
        raise Failure(f"nothing was consumed in {file.read_text()}")
    return Run(cost, summary["runs"] + summary["repeated"], summary["counts"]["consumed"])


def run(bench: Bench, scenario: Keys, rounds: int = 1) -> Run:
    # `hotfire run` would do its first seed twice.
    return simulate(bench, scenario, rounds, "replay", "--seed=1")


def run_standard(bench: Bench, rounds: int, seeds: int, jobs: int) -> Run:
    return simulate(bench, workloads.STANDARD, rounds, "run", f"--seeds={seeds}", f"--jobs={jobs}")


def cluster(bench: Bench) -> None:
    heading("The cluster")
    standard = run_standard(bench, 5, STANDARD_SEEDS, 1)
    cost = standard.cost
    # The drain is mostly idle, so counting its time would flatter the figure.
    speed = standard.runs * workloads.STANDARD_SECONDS / cost.cpu
    goal = f"{target('5,000', speed >= 5000)}; {target('under 64 MiB', cost.mebibytes < 64)}"
    row("`standard`", f"{number(speed)} simulated s per CPU s", cost.mebibytes, goal=goal)

    firehose = run(bench, workloads.FIREHOSE, 3)
    row("`firehose`", f"{number(firehose.rate)} messages per CPU s", firehose.cost.mebibytes)

    cost = run(bench, workloads.idle("4d")).cost
    row("`long`", f"{number(cost.cpu)} CPU s", cost.mebibytes, goal=target("5 s", cost.cpu <= 5))

    cost = time_hotfire(bench, 3, "run", "hunt", f"--seeds={HUNT_SEEDS}", "--jobs=1")
    row("`hunt`", f"{number(HUNT_SEEDS / cost.cpu)} seeds per CPU s", cost.mebibytes)


def sweep(bench: Bench) -> None:
    def wall(jobs: int) -> float:
        return run_standard(bench, 1, STANDARD_SEEDS * cores, jobs).cost.wall

    heading("All cores, by the wall clock")
    cores = len(os.sched_getaffinity(0))
    one, every = medians(bench.rounds(3), wall, (1, cores))
    row(
        f"`sweep` on {cores} cores",
        f"{number(STANDARD_SEEDS * cores / every)} runs a second",
        beside=f"{one / every:.2f}x one core",
        goal=target(f"{0.95 * cores:.3g}x", one / every >= 0.95 * cores),
    )


def features(bench: Bench) -> None:
    heading("Features, per CPU second")
    plain = None
    for name, scenario in workloads.FEATURES.items():
        result = run(bench, scenario, 3)
        plain = plain or result
        beside = "" if result is plain else f"{result.rate / plain.rate:.2f}x `plain`"
        row(name, f"{number(result.rate)} messages", result.cost.mebibytes, beside)
    assert plain is not None
    cost = median_cost(bench.rounds(3), bench.build / "tests/cluster_bench/hotfire_cluster_bench")
    rate = int(cost.output) / cost.cpu
    beside = f"{rate / plain.rate:.2f}x `plain`"
    row("the C++ API, with a listener", f"{number(rate)} messages", cost.mebibytes, beside)

    for name, scenario in workloads.SIZES.items():
        result = run(bench, scenario)
        row(name, f"{number(result.rate)} messages", result.cost.mebibytes)

    heading("Idle time, recovery and start-up, in CPU time")
    for name, scenario in workloads.IDLE.items():
        cost = run(bench, scenario).cost
        row(name, f"{number(cost.cpu)} s", cost.mebibytes)
    calm = run(bench, workloads.restarts(0, "kill"), 3).cost
    for fault in ("kill", "power-loss"):
        cost = run(bench, workloads.restarts(100, fault)).cost
        each = (cost.cpu - calm.cpu) / 100
        row(f"recovery from `{fault}`", f"{number(each * 1000)} ms", cost.mebibytes)
    for name, scenario in workloads.START_UP.items():
        cost = run(bench, scenario, 3).cost
        row(name, f"{number(cost.cpu * 1000)} ms", cost.mebibytes)


def check(bench: Bench, messages: int) -> Cost:
    """Judges a history in which each message is sent, delivered and committed."""
    file = bench.folder / "history.jsonl"
    with file.open("w") as lines:
        lines.write('{"type":"history","format":1}\n')
        for n in range(messages):
            queue = f'"at":{n},"topic":"orders","queue":{n % 8},"offset":'
            lines.write(
                f'{{"type":"send","id":"m{n}",{queue}{n // 8}}}\n'
                f'{{"type":"deliver","group":"billing","id":"m{n}",{queue}{n // 8}}}\n'
                f'{{"type":"commit","group":"billing",{queue}{n // 8 + 1}}}\n'
            )
    return median_cost(bench.rounds(3), bench.hotfire, "check", file)


def growth_row(name: str, count: int, small: Cost, large: Cost, work: int = 10) -> None:
    time, memory = large.cpu / small.cpu, large.mebibytes / small.mebibytes
    row(
        f"{count * 10:,} {name}",
        f"{number(large.cpu)} s",
        large.mebibytes,
        f"{time:.1f}x the time and {memory:.1f}x the memory of {count:,}",
        target(f"at most {work * NOISE:g}x", max(time, memory) <= work * NOISE),
    )


def growth(bench: Bench) -> None:
    heading("Growth at ten times the size, in CPU time")
    for name, (count, scenario) in workloads.GROWTH.items():
        small, large = run(bench, scenario(count), 3), run(bench, scenario(count * 10))
        growth_row(name, count, small.cost, large.cost)
    small, large = run(bench, workloads.everything(5), 3), run(bench, workloads.everything(50))
    name = "brokers, with 4 clients and 20 queues each: 100x the connections"
    growth_row(name, 5, small.cost, large.cost, work=100)
    growth_row("messages in `check`", 20_000, check(bench, 20_000), check(bench, 200_000))


def huge(bench: Bench) -> None:
    heading("The largest run")
    count = 500_000 if bench.quick else 10_000_000
    result = run(bench, workloads.messages(count))
    beyond = result.cost.mebibytes - count * workloads.STORED_BYTES / (1 << 20)
    allowed = 1024 * count / 10_000_000
    row(
        f"{count:,} messages",
        f"{number(result.rate)} messages per CPU s",
        result.cost.mebibytes,
        f"{number(beyond)} MiB beyond its disk",
        target(f"under {allowed:,.0f} MiB", beyond < allowed),
    )
