"""The manual as data: its pages, the program's help, and the examples in both."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["HOTFIRE"]).resolve()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def hotfire(*words, **options):
    return subprocess.run([PROGRAM, *words], capture_output=True, text=True, **options)


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(page.read_text()) if language in languages]


def commands():
    return re.findall(r"^  ([a-z]+)  ", hotfire("--help").stdout.split("Subcommands:")[1], re.M)


def options(command):
    listed = hotfire(command, "--help").stdout.split("Options:")[1].split("\n\n")[0]
    return re.findall(r"^  (?:-\w,)?(--[a-z-]+)", listed, re.M)


def scenario_examples():
    """Each YAML block that is a whole scenario, with the name of its page."""
    examples = [(page.name, text) for page in PAGES for text in blocks(page, "yaml")]
    return [(name, text) for name, text in examples if re.search(r"^topics:", text, re.M)]


def refusal(text):
    """What the program says against a scenario, or nothing if it loads."""
    seed = [] if re.search(r"^seed:", text, re.M) else ["--seed", "1"]
    done = hotfire("replay", "/dev/stdin", *seed, "--until", "0s", input=text)
    assert done.returncode in (0, 2), done.stderr
    return done.stderr if done.returncode else ""


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
