"""How much of the broker a sweep of hunt reaches: its probes, and its lines."""

import argparse
import json
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from planted import positive
from search import Result, hotfire
from variant import ROOT, Build, Failure, output_of

GOAL = 90  # Percent of the lines.
# Workers end without running exit handlers, so the counters live in a mapped file.
INSTRUMENTED = (
    *("-fprofile-instr-generate", "-fcoverage-mapping", "-fprofile-update=atomic"),
    *("-mllvm", "-runtime-counter-relocation"),
)


def sweep(program: Path, folder: Path, options: argparse.Namespace) -> Result:
    counts = ("--seeds", options.seeds, "--jobs", options.jobs)
    result = hotfire(program, folder, "run", options.scenario, *counts, "--no-shrink")
    print(f"{result.scenario['runs']} seeds, of which {result.scenario['failed']} failed")
    return result


def report_probes(result: Result) -> bool:
    sites = {**result.scenario["probes"], **result.scenario["fault_points"]}
    silent = sorted(name for name, count in sites.items() if count == 0)
    print(f"{len(sites) - len(silent)} of {len(sites)} probes and fault points fired")
    for name in silent:
        print(f"never: {name}")
    return not silent


def instrumented_program(build: Build, folder: Path, jobs: int) -> Path:
    # Clang cannot be guided by a profile while it records one.
    units = [
        replace(unit, flags=tuple(f for f in unit.flags if not f.startswith("-fprofile-use")))
        for unit in build.units
        if unit.source.is_relative_to(ROOT / "broker")
    ]
    with ThreadPoolExecutor(jobs) as pool:
        made = pool.map(lambda unit: build.compile(unit, unit.source, folder, INSTRUMENTED), units)
        objects = dict(zip(units, made, strict=True))
    build.relink(objects, folder / "hotfire", ["-fprofile-instr-generate"])
    return folder / "hotfire"


def report_lines(program: Path, folder: Path) -> bool:
    profile = folder / "merged.profdata"
    output_of(["llvm-profdata-19", "merge", "-o", profile, *folder.glob("*.profraw")])
    common = (program, f"--instr-profile={profile}")
    (folder / "lines.txt").write_text(output_of(["llvm-cov-19", "show", *common]))
    summary = json.loads(output_of(["llvm-cov-19", "export", "--summary-only", *common]))
    lines: Counter[str] = Counter()
    covered: Counter[str] = Counter()
    for file in summary["data"][0]["files"]:
        path = Path(file["filename"]).resolve()
        if path.is_relative_to(ROOT / "broker"):
            for part in (f"broker/{path.parent.name}", "broker"):
                lines[part] += file["summary"]["lines"]["count"]
                covered[part] += file["summary"]["lines"]["covered"]
    print("\n| Folder | Lines | Covered |\n|---|--:|--:|")
    for part in sorted(lines):
        print(f"| `{part}` | {lines[part]:,} | {covered[part] / lines[part]:.1%} |")
    print(f"\nEach line's count is in {folder / 'lines.txt'}")
    return 100 * covered["broker"] >= GOAL * lines["broker"]


def main(command: str, build_folder: str, *words: str) -> int:
    parser = argparse.ArgumentParser(prog=f"./dev {command}", description=__doc__)
    parser.add_argument("--seeds", type=positive, default=10_000, help="how many (10000)")
    parser.add_argument("--jobs", type=positive, default=os.cpu_count(), help="(one per core)")
    parser.add_argument("--scenario", default="hunt", help="a library name or a file")
    options = parser.parse_args(words)
    build = Build(Path(build_folder))
    folder = build.folder.parent / command
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    if command == "probes":
        return 0 if report_probes(sweep(build.program, folder, options)) else 1
    program = instrumented_program(build, folder, options.jobs)
    os.environ["LLVM_PROFILE_FILE"] = f"{folder}/%c%p.profraw"
    report_probes(sweep(program, folder, options))
    return 0 if report_lines(program, folder) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except Failure as failure:
        print(f"{sys.argv[1]}: {failure}", file=sys.stderr)
        sys.exit(3)
