"""Measures `hotfire node` and `hotfire serve` beside Apache's servers."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import apache
import on_cluster
import workloads
from measure import Bench, heading, number, row, target
from sockets.clusters import JVM, TOPIC, Cluster, Subject, create_topic, started

SUBJECTS: tuple[Subject, ...] = ("apache", "node", "serve")
LOAD = Path(__file__).parents[1] / "interop/sockets/Load.java"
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
    command = [*jvm[: jvm.index("Launcher")], str(LOAD)]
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


def compare(what: str, unit: str, figures: Sequence[float], goal: int) -> None:
    """Takes a figure for each of SUBJECTS. Less is better."""
    real, *ours = figures
    for subject, figure in zip(SUBJECTS[1:], ours, strict=True):
        row(
            f"`{subject}`: {what}",
            f"{number(figure)} {unit}",
            beside=f"{real / figure:.1f}x better than Apache ({number(real)})",
            goal=target(f"{goal}x", real / figure >= goal),
        )


def sockets(bench: Bench) -> None:
    sends = 50_000 if bench.quick else 1_000_000
    apache.classpath()  # Any download comes before the clock starts.

    heading("On real sockets")
    # They take turns, so that a change in the machine's load strikes them all.
    rounds = [{s: start_and_idle(s) for s in SUBJECTS} for _ in range(bench.rounds(5))]
    launch = [statistics.median(each[s][0] for each in rounds) * 1000 for s in SUBJECTS]
    compare("launch to first acknowledged send", "ms", launch, 50)
    memory = [statistics.median(each[s][1] for each in rounds) for s in SUBJECTS]
    compare("idle broker and nameserver", "MiB", memory, 20)
    for flush in ("ASYNC_FLUSH", "SYNC_FLUSH"):
        cpu = [broker_cpu_per_million(s, flush, sends) for s in SUBJECTS]
        compare(f"a million sends, {flush}", "CPU s", cpu, 2)

    with started("apache", FIREHOSE) as cluster:
        real = sends / sum(run_load(cluster, sends, consumers=4))
    rate = on_cluster.run(bench, workloads.FIREHOSE, 3).rate
    row(
        "`firehose`, beside a real cluster",
        f"{number(rate)} messages per CPU s",
        beside=f"{rate / real:.1f}x Apache ({number(real)})",
        goal=target("10x", rate >= 10 * real),
    )
