"""Plants each bug in a scratch copy, hunts for it, and prints the table of docs/planted.md."""

import argparse
import os
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from search import Find, Hunt
from variant import Build, Failure, patched_program

PATCHES = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Row:
    name: str
    nearest: bool  # The design cannot have the bug itself.
    find: Find | None

    def text(self, budget: float) -> str:
        cells = [f"**over {budget:g}**", "", ""]
        if self.find:
            faults = "" if self.find.faults is None else str(self.find.faults)
            cells = [f"{self.find.cpu:.1f}", f"`{self.find.invariant}`", faults]
        return f"| `{self.name}` | {' | '.join(cells)} | {'yes' if self.nearest else ''} |"


def patch_of(name: str) -> Path:
    for path in (PATCHES / f"{name}.patch", Path(name)):
        if path.is_file():
            return path.resolve()
    raise argparse.ArgumentTypeError(f"{name} is neither a bug in tests/planted nor a file")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev planted", description=__doc__)
    add = parser.add_argument
    add("patches", nargs="*", type=patch_of, metavar="BUG", help="a name or a patch file (all)")
    add("--seed", action="append", type=positive, help="a starting seed; may be repeated")
    add("--budget", type=positive, default=60, help="CPU seconds for each starting seed (60)")
    add("--jobs", type=positive, default=os.cpu_count(), help="bugs at a time (one per core)")
    add("--scenario", default="hunt", help="a library name or a file, in place of hunt")
    add("--no-shrink", action="store_true", help="confirm each repro as it was found")
    add("--build-only", action="store_true", help="only make build/planted/BUG/hotfire")
    options = parser.parse_intermixed_args(words)
    options.patches = options.patches or sorted(PATCHES.glob("*.patch"))
    options.seed = options.seed or [1, 1_000_001, 2_000_001]
    if len({patch.stem for patch in options.patches}) < len(options.patches):
        parser.error("two patches have one name")
    return options


def plant(build: Build, patch: Path) -> Path:
    return patched_program(build, patch, build.folder.parent / "planted" / patch.stem)


def measure(build: Build, patch: Path, options: argparse.Namespace) -> Row:
    program = plant(build, patch)
    hunt = Hunt(options.scenario, program, build.program, options.budget, not options.no_shrink)
    find = hunt.median(options.seed)
    if find:
        (program.parent / "repro.yaml").write_bytes(Path(find.repro).read_bytes())
    if hunt.passed_over:
        print(f"{patch.stem}: {hunt.passed_over} failures were not the patch's", file=sys.stderr)
    return Row(patch.stem, b"\nNearest mistake:" in patch.read_bytes(), find)


def summary(rows: list[Row]) -> str:
    def share(nearest: bool) -> str:
        found = [row.find is not None for row in rows if row.nearest == nearest]
        return f"{sum(found)} of {len(found)}"

    text = f"Found: {share(False)} bugs and {share(True)} nearest mistakes."
    finds = [row.find for row in rows if row.find]
    if finds:
        text += f" The median find took {statistics.median(f.cpu for f in finds):.1f} CPU seconds."
    if faults := [find.faults for find in finds if find.faults is not None]:
        text += f" Faults in the median repro: {statistics.median(faults):g}."
    return text


def main(folder: str, *words: str) -> int:
    options = parse_arguments(list(words))
    build = Build(Path(folder))
    with ThreadPoolExecutor(options.jobs) as pool:
        if options.build_only:
            for program in pool.map(lambda patch: plant(build, patch), options.patches):
                print(program, flush=True)
            return 0
        print("| Bug | CPU seconds | Invariant | Faults | Nearest mistake |\n|---|--:|---|--:|---|")
        rows = []
        for row in pool.map(lambda patch: measure(build, patch, options), options.patches):
            print(row.text(options.budget), flush=True)
            rows.append(row)
    print(f"\n{summary(rows)}")
    return 0 if all(row.find for row in rows) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except Failure as failure:
        print(f"planted: {failure}", file=sys.stderr)
        sys.exit(3)
