"""What the tests of `hotfire node` share: real processes on loopback, in a temporary folder."""

import os
import tempfile
import time
import unittest
from pathlib import Path

import apache
from sockets import wire

# `./dev interop` sets it, for what takes minutes.
THOROUGH = bool(os.environ.get("HOTFIRE_THOROUGH"))


class NodeTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.namesrv = self.enterContext(apache.nameserver("hotfire", self.folder / "namesrv"))

    def start_broker(self, name="broker", **conf):
        # Whatever the disk's use, no log is deleted under a test.
        conf = {"cleanFileForciblyEnable": False, **conf}
        server = apache.broker("hotfire", self.folder / name, self.namesrv.address, conf)
        return self.enterContext(server)

    def connect(self, port):
        return self.enterContext(wire.Connection(port))

    def wait_for(self, condition):
        deadline = time.monotonic() + wire.PATIENCE
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.01)
        return result

    def assert_closed(self, connection):
        """Reads until the server ends the connection. Fails with a timeout if it never does."""
        try:
            while connection.socket.recv(1 << 20):
                pass
        except ConnectionError:
            pass

    def assert_serves(self, connection, topic="probe"):
        sent = connection.call(wire.send(topic, 0, b"still here"))
        self.assertEqual(sent.code, 0, sent.remark)
        pulled = connection.call(wire.pull(topic, 0, int(sent.fields["queueOffset"]), 30_000))
        self.assertEqual([body for _, body in wire.records(pulled.body)], [b"still here"])
