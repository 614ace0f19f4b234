"""Prints the table of docs/performance.md. A violation fails it, and a missed target does not."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import on_cluster
import on_edits
import on_engine
import on_findings
import on_sockets
from measure import Bench, Failure, print_header, say

SECTIONS: Mapping[str, Callable[[Bench], None]] = {
    "cluster": on_cluster.cluster,
    "sweep": on_cluster.sweep,
    "features": on_cluster.features,
    "growth": on_cluster.growth,
    "huge": on_cluster.huge,
    "findings": on_findings.findings,
    "sockets": on_sockets.sockets,
    "engine": on_engine.engine,
    "scaling": on_engine.scaling,
    "edits": on_edits.edits,
}


def main() -> int:
    usage = f"./dev bench [--quick] [{' | '.join(SECTIONS)}]..."
    parser = argparse.ArgumentParser("bench", usage, __doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("sections", nargs="*", help="all by default")
    parser.add_argument("--quick", action="store_true", help="one round, and fewer messages")
    options = parser.parse_intermixed_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"no section '{name}'")

    status = 0
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build.resolve(), Path(folder), options.quick)
        os.environ["HOTFIRE"] = str(bench.hotfire)
        print_header()
        for name in options.sections or SECTIONS:
            try:
                SECTIONS[name](bench)
            except Failure as failure:
                say(f"{name}: {failure}")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
