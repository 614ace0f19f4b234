"""Variants of the built program, made by compiling a few of its units anew and linking again."""

import filecmp
import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE_FOLDERS = ("sim", "broker", "model", "reports", "scenarios")


class Failure(Exception):
    """A tool failed, so there is no figure."""


def output_of(command: Sequence[object], folder: Path | None = None) -> str:
    words = [str(word) for word in command]
    environment = {**os.environ, "CCACHE_SLOPPINESS": "pch_defines,time_macros"}
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise Failure(f"{shlex.join(words)[:300]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@dataclass(frozen=True)
class Unit:
    source: Path
    target: str  # Its object file, as the build names it.
    flags: tuple[str, ...]
    headers: frozenset[Path]


class Build:
    """How an up-to-date build folder made its hotfire."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.program = folder / "hotfire"
        commands = output_of(["ninja", "-t", "commands", "hotfire"], folder)
        link = shlex.split(commands.splitlines()[-1])
        self.compiler, *self.link = [word for word in link if word not in (":", "&&")]
        headers = self._read_headers()
        self.units: list[Unit] = []
        for entry in json.loads((folder / "compile_commands.json").read_text()):
            _, *flags, _, target, _, source = shlex.split(entry["command"])
            if f" {target} " in commands:
                self.units.append(Unit(Path(source), target, tuple(flags), headers[target]))

    def _read_headers(self) -> dict[str, frozenset[Path]]:
        linked = f"{self.folder}/include/hotfire/"
        headers = {}
        for block in output_of(["ninja", "-t", "deps"], self.folder).strip().split("\n\n"):
            title, *paths = [line.strip() for line in block.splitlines()]
            headers[title.partition(": #deps")[0]] = frozenset(
                ROOT / path.removeprefix(linked) for path in paths if path.startswith(linked)
            )
        return headers

    def compile(self, unit: Unit, source: Path, into: Path, flags: Iterable[str]) -> Path:
        made = into / f"{unit.target.replace('/', '-')}"
        command = ["ccache", self.compiler, *flags, *unit.flags, "-Wno-error"]
        output_of([*command, "-o", made, "-c", source], self.folder)
        return made

    def relink(self, objects: dict[Unit, Path], program: Path, flags: Iterable[str] = ()) -> None:
        # These come first, so the linker takes none of their namesakes from the libraries.
        replaced = {unit.target for unit in objects}
        rest = [word for word in self.link if word not in replaced]
        rest[rest.index("-o") + 1] = str(program)
        output_of([self.compiler, *flags, *objects.values(), *rest], self.folder)


def patched_program(build: Build, patch: Path, folder: Path) -> Path:
    """Empties the folder, and leaves in it the patched sources and their program."""
    shutil.rmtree(folder, ignore_errors=True)
    copy = folder / "source" / "hotfire"  # Includes read "hotfire/...".
    skipped = shutil.ignore_patterns(".git", "build", "hotfire-out", "target")
    shutil.copytree(ROOT, copy, ignore=skipped)
    output_of(["patch", "-p1", "--force", "--no-backup-if-mismatch", "--input", patch], copy)
    units: set[Unit] = set()
    for file in (file for name in SOURCE_FOLDERS for file in (copy / name).rglob("*.*")):
        original = ROOT / file.relative_to(copy)
        if original.exists() and filecmp.cmp(original, file, shallow=False):
            continue
        if file.suffix != ".h" and all(unit.source != original for unit in build.units):
            raise Failure(
                f"{patch} may change only headers and the program's .cc files: {original}"
            )
        units.update(unit for unit in build.units if original in (unit.source, *unit.headers))
    if not units:
        raise Failure(f"{patch} changes nothing in the program")
    objects = {
        unit: build.compile(
            unit, copy / unit.source.relative_to(ROOT), folder, [f"-I{copy.parent}"]
        )
        for unit in sorted(units, key=lambda unit: unit.target)
    }
    build.relink(objects, folder / "hotfire")
    return folder / "hotfire"
