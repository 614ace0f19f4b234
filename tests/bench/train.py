"""Runs a program of the `profile` preset on a mix of work, and writes down what code it used."""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import workloads

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "scenarios/library"
PROFILE = ROOT / "cmake/profile.tar.xz"
FIRST_SEED = 1000  # Apart from those that the benchmark times.
HUNT_SEEDS = 150


def runs(folder: Path) -> Iterator[tuple[Path, int]]:
    """Each scenario's file, and how many seeds of it to run."""
    for file in sorted(LIBRARY.glob("*.yaml")):
        yield file, HUNT_SEEDS if file.stem == "hunt" else 1
    shortened = [{**each, "duration": "5s", "steps": []} for each in workloads.FEATURES.values()]
    shortened.append({**workloads.FIREHOSE, "duration": "1s"})
    for scenario, seeds in [(workloads.STANDARD, 8), *((each, 1) for each in shortened)]:
        file = folder / "scenario.yaml"
        file.write_text(json.dumps(scenario))
        yield file, seeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hotfire", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = {**os.environ, "LLVM_PROFILE_FILE": f"{folder}/%m.profraw"}
        for file, seeds in runs(folder):
            for seed in range(FIRST_SEED, FIRST_SEED + seeds):
                # The workers of `run` would end without saving their counts.
                command = [options.hotfire.resolve(), "replay", file, f"--seed={seed}"]
                run = subprocess.run(
                    command, cwd=folder, env=environment, capture_output=True, check=False
                )
                if run.returncode not in (0, 1):  # A violation is as good to learn from.
                    sys.exit(f"{file.name}, seed {seed}: {run.stderr.decode()}")
        # Code that never ran is left out, or it would be optimised for size.
        merged = folder / "release.profdata"
        merge = ["llvm-profdata-19", "merge", "--sparse", f"--output={merged}"]
        subprocess.run([*merge, *folder.glob("*.profraw")], check=True)
        entry = tarfile.TarInfo(merged.name)  # With no owner or time.
        entry.size = merged.stat().st_size
        with tarfile.open(PROFILE, "w:xz") as archive, merged.open("rb") as contents:
            archive.addfile(entry, contents)


if __name__ == "__main__":
    main()
