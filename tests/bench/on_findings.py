"""Times what follows a sweep or stands in for one: shrinking, merging, reports and audits."""

import json
import tempfile
from pathlib import Path

import workloads
from measure import Bench, Cost, cost_of, heading, number, row, target
from workloads import Keys

VIOLATION = 1  # The exit status.


def hotfire(bench: Bench, *words: object, status: int = 0) -> tuple[Cost, Path]:
    out = Path(tempfile.mkdtemp(dir=bench.folder))
    return cost_of(bench.hotfire, *words, "--json", "--out", out, status=status), out


def written(bench: Bench, scenario: Keys) -> Path:
    file = bench.folder / "finding.yaml"
    file.write_text(json.dumps(scenario))
    return file


def show(name: str, cost: Cost, beside: str = "", goal: str = "") -> None:
    row(name, f"{number(cost.cpu)} s", cost.mebibytes, beside, goal)


def shrinking(bench: Bench) -> None:
    for minutes in (1, 10):
        file = written(bench, workloads.losses(minutes))
        found, _ = hotfire(bench, "run", file, "--seed=1", "--no-shrink", status=VIOLATION)
        (summary,) = json.loads(found.output)["scenarios"]
        cost, _ = hotfire(bench, "shrink", summary["failures"][0]["repro"], status=VIOLATION)
        faults = json.loads(cost.output)["scenarios"][0]["findings"][0]["shrunk"]["faults"]
        counts = summary["counts"]
        name = f"`shrink`, from {counts['faults']} faults and {counts['sent']:,} messages"
        show(name, cost, f"leaves {faults} of the faults")


def merging(bench: Bench) -> None:
    file = written(bench, workloads.BRIEF_LOSS)
    for shards, seeds in ((2, 200), (50, 5_000)):
        words = "run", file, f"--seeds={seeds}", "--no-shrink"
        folders = [
            hotfire(bench, *words, f"--shard={index}/{shards}", status=VIOLATION)[1]
            for index in range(shards)
        ]
        cost, _ = hotfire(bench, "merge", *folders, status=VIOLATION)
        failed = json.loads(cost.output)["scenarios"][0]["failed"]
        show(f"`merge` of {shards} shards, with {failed:,} failed seeds", cost)


def reports(bench: Bench) -> None:
    for count in (2_000, 200_000):
        words = "replay", written(bench, workloads.messages(count)), "--seed=1"
        plain = cost_of(bench.hotfire, *words)
        cost, out = hotfire(bench, *words)
        size = (out / "report.html").stat().st_size / (1 << 20)
        beside = f"{cost.cpu / plain.cpu:.1f}x the run alone; {number(size)} MiB"
        show(f"`report.html` of {count:,} messages", cost, beside)


def audits(bench: Bench) -> None:
    for groups in (2, 50):
        folder = Path(tempfile.mkdtemp(dir=bench.folder))
        for group in range(groups):
            for member, role in enumerate(("SYNC_MASTER", "SLAVE")):
                (folder / f"broker-{group}-{member}.conf").write_text(
                    f"brokerName=broker-{group}\nbrokerId={member}\nbrokerRole={role}\n"
                    f"fileReservedTime={48 + group % 5}\n"
                )
        cost, _ = hotfire(bench, "audit", folder)
        goal = target("10 s", cost.wall < 10) if groups == 2 else ""
        show(f"`audit` of {2 * groups} brokers", cost, f"{number(cost.wall)} s by the clock", goal)


def findings(bench: Bench) -> None:
    heading("Findings and audits, in CPU time")
    for measure in (shrinking, merging, reports, audits):
        measure(bench)
