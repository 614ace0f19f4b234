"""Measures `hotfire node` and `hotfire serve` beside Apache's servers. tests/bench/run calls it."""

import argparse
import os
import statistics
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

import apache

from .clusters import JVM, TOPIC, Cluster, Subject, create_topic, started

SUBJECTS: tuple[Subject, ...] = ("apache", "node", "serve")
SETTLING = 3.0  # Seconds between the first send and the reading of idle memory.
FIREHOSE = {"brokerRole": "SYNC_MASTER", "inSyncReplicas": 2, "totalReplicas": 2}


def cpu_seconds(pid: int) -> float:
    """User and system time, of all its threads."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mebibytes(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / (1 << 20)


def run_load(cluster: Cluster, count: int, consumers: int) -> list[float]:
    """The CPU seconds of the clients, and then of each server, for `count` messages once warm."""
    create_topic(cluster)
    jvm = apache.java("", cluster.folder / "clients", JVM)
    command = [*jvm[: jvm.index("Launcher")], str(Path(__file__).with_name("Load.java"))]
    command += [f"127.0.0.1:{cluster.namesrv_port}", TOPIC, str(count), str(consumers)]
    readings = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as load:
        assert load.stdin is not None
        assert load.stdout is not None
        for _ in ("warm-up", "measure"):
            if not any(line.startswith(b"sent ") for line in load.stdout):
                raise RuntimeError("the clients failed")
            readings.append([cpu_seconds(pid) for pid in (load.pid, *cluster.pids)])
            os.write(load.stdin.fileno(), b".")
    return [after - before for before, after in zip(*readings, strict=True)]


def start_and_idle(subject: Subject) -> tuple[float, float]:
    with started(subject, {}) as cluster:
        time.sleep(SETTLING)
        return cluster.seconds_to_first_send, sum(map(resident_mebibytes, cluster.pids))


def broker_cpu_per_million(subject: Subject, flush: str, count: int) -> float:
    with started(subject, {"flushDiskType": flush}) as cluster:
        return run_load(cluster, count, consumers=0)[-1] * 1e6 / count


def print_row(*cells: str) -> None:
    print(f"{cells[0]:<46}{''.join(f'{cell:>9}' for cell in cells[1:])}", flush=True)


def compare(what: str, figures: Mapping[Subject, float], target: int) -> None:
    """Less is better."""
    cells = [f"{figures['apache']:.1f}", f"{target}x"]
    for subject in SUBJECTS[1:]:
        ratio = figures["apache"] / figures[subject]
        cells += [
            f"{figures[subject]:.1f}",
            f"{ratio:.1f}x",
            "met" if ratio >= target else "MISSED",
        ]
    print_row(what, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sends", type=int, help="messages for each measure of CPU time")
    parser.add_argument("starts", type=int, help="launches to take the median of")
    parser.add_argument("firehose", type=float, help="the simulation's messages per CPU second")
    options = parser.parse_args()
    apache.classpath()  # Any download comes before the clock starts.

    print(f"On real sockets: median of {options.starts} launches; {options.sends:,} sends")
    print_row("", "Apache", "target", "node", "better", "", "serve", "better")
    # They take turns, so that a change in the machine's load strikes them all.
    rounds = [{s: start_and_idle(s) for s in SUBJECTS} for _ in range(options.starts)]
    launch = {s: statistics.median(each[s][0] for each in rounds) * 1000 for s in SUBJECTS}
    compare("launch to first acknowledged send, ms", launch, 50)
    memory = {s: statistics.median(each[s][1] for each in rounds) for s in SUBJECTS}
    compare("idle memory of broker and nameserver, MiB", memory, 20)
    for flush in ("ASYNC_FLUSH", "SYNC_FLUSH"):
        cpu = {s: broker_cpu_per_million(s, flush, options.sends) for s in SUBJECTS}
        compare(f"broker CPU s per million sends, {flush}", cpu, 2)

    with started("apache", FIREHOSE) as cluster:
        real = options.sends / sum(run_load(cluster, options.sends, consumers=4))
    ratio = options.firehose / real
    print_row("", "Apache", "target", "run", "better")
    cells = f"{real:.0f}", "10x", f"{options.firehose:.0f}", f"{ratio:.1f}x"
    print_row("firehose, messages per CPU second", *cells, "met" if ratio >= 10 else "MISSED")


if __name__ == "__main__":
    main()
