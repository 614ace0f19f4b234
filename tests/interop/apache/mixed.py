"""Runs Hotfire's servers together with Apache's, and on Apache's files.

From tests/interop: python3 -m apache.mixed [WORD...], which runs the cases that have each word.
"""

import argparse
import functools
import sys
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .artifacts import classpath
from .clusters import broker_with_other_nameserver, other, slave_behind_other_master
from .servers import Maker, print_logs
from .stores import open_other_store

Case = Callable[[Path], None]


def cases_of(maker: Maker) -> dict[str, Case]:
    theirs = other(maker)
    store = functools.partial(open_other_store, maker)
    return {
        f"{maker} opens {theirs}'s store after a stop": functools.partial(store, clean=True),
        f"{maker} opens {theirs}'s store after a kill": functools.partial(store, clean=False),
        f"{maker}'s slave behind {theirs}'s master": functools.partial(
            slave_behind_other_master, maker
        ),
        f"{maker}'s broker with {theirs}'s nameserver": functools.partial(
            broker_with_other_nameserver, maker
        ),
    }


def run_case(name: str, case: Case) -> bool:
    with tempfile.TemporaryDirectory(prefix="hotfire-mixed-") as folder:
        try:
            case(Path(folder))
        except Exception:  # the other cases still run
            print(f"FAILED  {name}\n{traceback.format_exc()}", flush=True)
            print_logs(Path(folder))
            return False
    print(f"passed  {name}", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--jobs", type=int, default=4, help="cases at a time; they mostly wait")
    args = parser.parse_args()
    cases = cases_of("hotfire") | cases_of("apache")
    chosen = [name for name in cases if all(word in name for word in args.words)]
    if not chosen:
        parser.error("no case has these words:\n  " + "\n  ".join(cases))
    classpath()
    with ThreadPoolExecutor(max(args.jobs, 1)) as pool:
        passed = list(pool.map(run_case, chosen, map(cases.__getitem__, chosen)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
