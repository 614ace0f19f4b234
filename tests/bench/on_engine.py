"""Times the engine alone, beside madsim and turmoil."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from measure import Bench, Failure, cost_of, heading, medians, number, row, say, target

TURMOIL_TICKS = (1, 3, 10, 30, 100, 300)  # In milliseconds.
# The unit of work, and the target over madsim.
COMPARED = {"timers": ("sleeps", 4), "echo": ("round trips", 5), "churn": ("worlds", 5)}
ALONE = {"deadlines": "round trips", "appends": "writes"}
MOST_GROWTH = 1.5


def rate_of(command: Sequence[object]) -> float:
    return float(cost_of(*command).output)


def ours(bench: Bench, workload: str) -> Sequence[object]:
    return bench.build / "tests/bench/hotfire_engine_bench", workload


def build_peers(bench: Bench) -> Path | None:
    if shutil.which("cargo") is None:
        say("madsim and turmoil are left out, as they need cargo; get it with rustup (rustup.rs)")
        return None
    say("building madsim and turmoil")
    # Either variable would replace the flags in peers/.cargo/config.toml.
    flags = ("RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS")
    env = {key: value for key, value in os.environ.items() if key not in flags}
    folder = bench.build / "peers"
    command = ["cargo", "build", "--quiet", "--release", "--locked", f"--target-dir={folder}"]
    if subprocess.run(command, cwd=Path(__file__).with_name("peers"), env=env).returncode != 0:
        raise Failure("cargo could not build madsim and turmoil")
    return folder / "release"


def engine(bench: Bench) -> None:
    peers = build_peers(bench)
    heading("The engine, per CPU second")
    alone = ALONE
    if peers is None:
        alone = {workload: unit for workload, (unit, _) in COMPARED.items()} | ALONE
    else:
        for workload, (unit, goal) in COMPARED.items():
            best = max(((peers / "on_turmoil", workload, t) for t in TURMOIL_TICKS), key=rate_of)
            commands = ours(bench, workload), (peers / "on_madsim", workload), best
            rate, madsim, turmoil = medians(bench.rounds(5), rate_of, commands)
            beside = f"{rate / madsim:.1f}x madsim ({number(madsim)}), "
            beside += f"{rate / turmoil:.1f}x turmoil ({number(turmoil)})"
            verdict = target(f"{goal}x madsim", rate >= goal * madsim)
            row(f"`{workload}`", f"{number(rate)} {unit}", beside=beside, goal=verdict)
    for workload, unit in alone.items():
        (rate,) = medians(bench.rounds(5), rate_of, [ours(bench, workload)])
        row(f"`{workload}`", f"{number(rate)} {unit}")


def scaling(bench: Bench) -> None:
    heading("The engine, per event at 10, 100 and 1,000 nodes")
    for workload in ("spread", "timers", "echo", "crowd"):
        commands = [ours(bench, f"{workload}-{nodes}") for nodes in (10, 100, 1000)]
        rates = medians(bench.rounds(5), rate_of, commands)
        growth = rates[0] / rates[-1]
        row(
            f"`{workload}`",
            f"{', '.join(f'{1e9 / rate:.0f}' for rate in rates)} ns",
            beside=f"{growth:.2f}x from 10 to 1,000",
            goal=target(f"at most {MOST_GROWTH}x", growth <= MOST_GROWTH),
        )
