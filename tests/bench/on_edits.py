"""Times what a developer waits for, in a tree that is built."""

import os

from measure import Bench, cost_of, heading, number, row, target

SLOWEST_OBJECT = "broker/CMakeFiles/hotfire_broker.dir/server/broker.cc.o"


def edits(bench: Bench) -> None:
    heading("The edit loop, by the wall clock")
    build = "cmake", "--build", bench.build, "--target"
    (bench.build / SLOWEST_OBJECT).unlink()
    wall = cost_of("env", "CCACHE_DISABLE=1", *build, "hotfire").wall
    row("rebuilding after one broker file", f"{number(wall)} s", goal=target("20 s", wall < 20))

    cost_of(*build, "all")
    cores = len(os.sched_getaffinity(0))
    wall = cost_of("ctest", "--test-dir", bench.build, "--parallel", cores).wall
    row(f"every test, on {cores} cores", f"{number(wall)} s", goal=target("180 s", wall < 180))
