"""`hotfire serve` has the limit on connections that a node has."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

from sockets import wire

UNKNOWN = wire.request(31_000)


class Served(unittest.TestCase):
    def test_a_crowd_is_turned_away_and_the_verdict_is_still_written(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        command = [os.environ["HOTFIRE"], "serve", "--port", "0", "--out", folder]
        server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        port = int(server.stdout.readline().rpartition(":")[2])
        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (100, 100))
        crowd = [self.enterContext(wire.Connection(port)) for _ in range(150)]
        with self.assertRaises(ConnectionError):
            crowd[-1].call(UNKNOWN)
        self.assertEqual(crowd[0].call(UNKNOWN).code, 3)
        server.terminate()
        self.assertEqual(server.wait(), 0)
        self.assertTrue(json.loads((folder / "summary.json").read_text())["finished"])
