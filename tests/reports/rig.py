"""Runs hotfire in a folder of its own, on scenarios whose names and tags are awkward."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

HOTFIRE = os.path.abspath(os.environ["HOTFIRE"])

MARKUP = "<img src=x onerror=alert(1)> &amp; \"q\" 'r' `s` |t| *u* \\N ]]> 订单"
# A file's name can have no slash.
NAME = MARKUP + " \x1b[2J\n"
SPELT_NAME = MARKUP + " \\x1b[2J\\x0a"
ABOUT = "</script><!-- <b>说明</b>"
TAG = '</script><i>"标签"&'

LOSS = f"""
about: {json.dumps(ABOUT, ensure_ascii=False)}
cluster: {{replicas: 2}}
topics: {{orders: {{queues: 2}}}}
producers:
  shop: {{topic: orders, rate: 20/s, tags: [{json.dumps(TAG, ensure_ascii=False)}]}}
consumers: {{billing: {{topic: orders}}}}
duration: 8s
steps:
  - {{at: 0s, stop: billing-0, for: 7s}}
  - {{at: 1s, lose-reply: send}}
  - {{at: 3s, power-loss: broker-a-0, for: 1s}}
require: [no-loss]
"""


class Rig(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.out = self.folder / "out"
        (self.folder / "loss.yaml").write_text(LOSS)
        (self.folder / f"{NAME}.yaml").write_text(LOSS)

    def execute(self, *command, status=0, **variables):
        """Yields what it printed, on either stream."""
        environment = {**os.environ, "GITHUB_STEP_SUMMARY": "", **variables}
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout[-3000:])
        return done.stdout

    def hotfire(self, *arguments, status=0, **variables):
        return self.execute(HOTFIRE, *arguments, status=status, **variables)

    def sweep(self, *arguments, status=1, **variables):
        options = ["--seeds", "2", "--jobs", "1", "--out", "out"]
        return self.hotfire("run", *arguments, *options, status=status, **variables)

    def summary(self):
        return json.loads((self.out / "summary.json").read_text())["scenarios"][0]
