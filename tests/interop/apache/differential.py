"""Sends one seeded random sequence of requests to Apache and to Hotfire, and compares the answers.

From tests/interop: python3 -m apache.differential [--seed N] [--seeds COUNT] [--steps COUNT]
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from . import consuming, known, operating, producing
from .pair import Pair
from .servers import print_logs
from .steps import LINKS, STEPS, TOPICS, Run
from .wire import Code, Request, create_topic

__all__ = ["consuming", "operating", "producing"]  # they fill STEPS


def take_steps(run: Run, count: int) -> None:
    """With one clean restart and one kill among them."""
    for topic in TOPICS:
        run.ask(create_topic(topic, 4))
    for topic in ("Single", "Clock", "Misfits"):
        run.ask(create_topic(topic, 1))
    run.pair.ask(Request(Code.GROUP_CONFIG, {"group": "reader"}))  # creates it
    restarts = run.random.sample(range(count // 4, count * 9 // 10), 2)
    for number in range(count):
        if number in restarts:
            run.pair.restart(clean=number == restarts[0])
            run.life += 1
            run.resets.clear()
            operating.whole_tables(run)
        if number % 100 == 0:  # before a client can expire, which goes by the clock
            consuming.hang_up(run, LINKS[number // 100 % len(LINKS)])
        run.random.choices(list(STEPS), list(STEPS.values()))[0](run)


def run_seed(seed: int, count: int, verbose: bool) -> bool:
    with tempfile.TemporaryDirectory(prefix="hotfire-differential-") as folder:
        pair = Pair(Path(folder))
        try:
            pair.start()
            take_steps(Run(pair, random.Random(seed)), count)
        except AssertionError as failure:
            print_logs(Path(folder))
            print(f"seed {seed} FAILED after", *pair.recent, sep="\n  ")
            print(failure, flush=True)
            return False
        finally:
            pair.kill()
    excused = +pair.sides[0].excused
    print(
        f"seed {seed}: {pair.compared.total()} equal answers, of {len(pair.compared)} kinds;",
        f"{len(excused)} listed differences seen",
        flush=True,
    )
    if verbose:
        for (request, code), times in sorted(pair.compared.items()):
            print(f"  {times:6}  {request}, code {code}")
        for row, times in excused.items():
            print(f"  {times:6}  listed: {row.value}")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--seeds", type=int, default=1, help="how many to run")
    parser.add_argument("--steps", type=int, default=2000, help="for each seed; at least 10")
    parser.add_argument("--verbose", action="store_true", help="count the answers by kind")
    args = parser.parse_args()
    if args.steps < 10 or args.seeds < 1:
        parser.error("it takes at least 10 steps and one seed")
    for row in known.unlisted_rows():
        print(f"docs/fidelity.md has no row for a tolerated difference: {row.value}")
    seeds = range(args.seed, args.seed + args.seeds)
    passed = [run_seed(seed, args.steps, args.verbose) for seed in seeds]
    return 0 if all(passed) and not known.unlisted_rows() else 1


if __name__ == "__main__":
    sys.exit(main())
