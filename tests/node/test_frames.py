"""A client that misbehaves costs only its own connection."""

import contextlib
import random
import resource
import socket
import struct
import time
import unittest

from rig import THOROUGH, NodeTest
from sockets import wire

LARGEST_FRAME = 16 << 20
UNKNOWN = wire.request(31_000, opaque=7)

GARBLED = {
    "empty": struct.pack(">I", 0),
    "negative length": struct.pack(">i", -5),
    "oversized": struct.pack(">I", LARGEST_FRAME - 3),
    "header beyond the frame": struct.pack(">II", 8, 100) + b"{}{}",
    "unknown serialization": wire.framed(b"{}", serialization=9),
    "not JSON": wire.framed(b"\xff\xfe not JSON"),
    "cut JSON": wire.framed(b'{"code":105,"extFields":{"topic":"a'),
    "deep JSON": wire.framed(b'{"a":' + b"[" * 1_000_000),
    "countless fields": wire.framed(b'{"extFields":{' + b'"":"",' * 100_000 + b'"":""}}'),
    "cut binary header": wire.framed(b"\0\x69\0\0\0", serialization=1),
    "binary remark too long": wire.framed(bytes(13) + b"\x7f\xff\xff\xff", serialization=1),
    "HTTP": b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
    "TLS": b"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03",
}


class Frames(NodeTest):
    def setUp(self):
        super().setUp()
        self.broker = self.start_broker()
        self.bystander = self.connect(self.broker.port)
        self.route_bystander = self.connect(self.namesrv.port)
        self.assert_serves(self.bystander)

    def tearDown(self):
        self.assert_serves(self.bystander)
        route = wire.request(wire.ROUTE, {"topic": "probe"})
        self.wait_for(lambda: self.route_bystander.call(route).code == 0)
        self.broker.stop()
        self.assertFalse((self.broker.store / "abort").exists())
        self.assertNotIn("hotfire: stopped", self.broker.output.read_text())

    def test_an_unknown_request_gets_code_3(self):
        for connection in (self.bystander, self.route_bystander):
            reply = connection.call(UNKNOWN)
            self.assertEqual((reply.code, reply.opaque), (3, 7))

    def test_a_garbled_or_oversized_frame_closes_its_connection(self):
        for port in (self.broker.port, self.namesrv.port):
            for name, frame in GARBLED.items():
                with self.subTest(name, port=port):
                    connection = self.connect(port)
                    connection.write(frame)
                    with self.assertRaises(ConnectionError):
                        connection.read()

    def test_the_largest_frame_is_answered(self):
        body = bytes(LARGEST_FRAME - len(wire.send("probe", 0, b"")))
        self.assertEqual(self.bystander.call(wire.send("probe", 0, body)).code, 13)

    def test_a_stalled_frame_holds_up_nobody_and_may_still_end(self):
        for port in (self.broker.port, self.namesrv.port):
            for _ in range(200):
                self.connect(port).write(struct.pack(">I", LARGEST_FRAME - 4) + b"\0")
            slow = self.connect(port)
            for byte in UNKNOWN[:-1]:
                slow.write(bytes([byte]))
            self.assert_serves(self.bystander)
            self.assertEqual(slow.call(UNKNOWN[-1:]).code, 3)

    def test_no_request_with_odd_fields_brings_a_server_down(self):
        chance = random.Random(1)
        names = [*"abcdefghijlm", "topic", "queueId", "consumerGroup", "group", "offset", "key"]
        names += ["queueOffset", "maxMsgNums", "sysFlag", "commitOffset", "subVersion", "maxNum"]
        names += ["timestamp", "beginTimestamp", "endTimestamp", "suspendTimeoutMillis"]
        names += ["delayLevel", "producerGroup", "commitLogOffset", "tranStateTableOffset"]
        names += ["commitOrRollback", "invisibleTime", "pollTime", "bornTime", "initMode"]
        numbers = [0, 0, 0, 1, 4, 8, -1, 2**31 - 1, -(2**31)]
        bodies = [b"", b"{}", b"[]", b"null", b'{"mqSet":[{}]}', b"\0\0\0\x16" + b"\xff" * 18]
        codes = [*range(10, 50), *range(100, 107), *range(200, 225), 310, 320, 351, 361, 400]
        codes += range(200_050, 200_056)
        for port in (self.broker.port, self.namesrv.port):
            connection = self.connect(port)
            for code in codes * 20:
                fields = {name: chance.choice(numbers) for name in names}
                fields[chance.choice(names)] = chance.choice(["", "../x", 2**63 - 1, -(2**63)])
                fields |= {"topic": "odd", "b": "odd", "c": "TBW102"}
                connection.write(wire.request(code, fields, chance.choice(bodies)) + UNKNOWN)
                while connection.read().opaque != 7:
                    pass

    def test_garbage_on_the_replication_port_leaves_the_slave_alone(self):
        slave = self.start_broker("slave", brokerRole="SLAVE", brokerId=1)
        log = slave.store / "commitlog" / ("0" * 20)
        self.wait_for(log.exists)
        for garbage in (GARBLED["HTTP"], b"\xff" * 8, bytes(8) + b"\x7f" * 8):
            connection = self.connect(self.broker.port + 1)
            connection.write(garbage)
            self.assert_closed(connection)
        self.connect(self.broker.port + 1).write(b"\0\0\0")
        self.connect(self.broker.port + 1).write(bytes(8))  # A slave that never reads.
        for _ in range(12):
            self.assertEqual(self.bystander.call(wire.send("big", 0, bytes(1 << 20))).code, 0)
        self.bystander.call(wire.send("big", 0, b"the last one"))

        def copied():
            with log.open("rb") as file:
                file.seek(12 << 20)
                return b"the last one" in file.read(1 << 16)

        self.wait_for(copied)
        self.assertNotIn("replication-ended", slave.output.read_text())

    def test_nothing_more_is_read_from_a_client_that_takes_no_replies(self):
        self.bystander.call(wire.send("big", 0, bytes(200_000)))
        self.bystander.call(wire.pull("big", 0, 0, 30_000))
        for port, frame in [
            (self.broker.port, wire.pull("big", 0, 0)),
            (self.namesrv.port, UNKNOWN),
        ]:
            deaf = self.connect(port)
            deaf.socket.settimeout(0.5)
            with self.assertRaises(TimeoutError):
                for _ in range(2000):  # Far more than the kernel's buffers hold.
                    deaf.write(frame * 1000)
            self.assert_serves(self.bystander)
            deaf.socket.settimeout(wire.PATIENCE)
            for _ in range(300):  # It was only made to wait.
                self.assertIn(deaf.read().code, (0, 3))

    def test_a_client_too_far_behind_with_its_held_pulls_is_dropped(self):
        deaf = self.connect(self.broker.port)
        self.assertEqual(deaf.call(wire.pull("probe", 1, 0, 600_000) * 200 + UNKNOWN).code, 3)
        self.bystander.call(wire.send("probe", 1, bytes(1 << 20)))
        self.wait_for(lambda: "does not read" in self.broker.output.read_text())
        with self.assertRaises(ConnectionError):
            for _ in range(200):
                deaf.read()

    def test_requests_that_wait_are_limited_for_each_connection(self):
        greedy = self.connect(self.broker.port)
        held = wire.pull("probe", 1, 0, 600_000, padding=bytes(1 << 20))
        self.assertEqual(greedy.call(held * 65).code, 2)
        self.bystander.call(wire.send("probe", 1, b"for all who wait"))
        self.assertEqual([greedy.read().code for _ in range(64)], [0] * 64)
        self.assert_serves(greedy)

    def test_requests_that_wait_are_limited_over_all_connections(self):
        held = wire.pull("probe", 1, 0, 600_000, padding=bytes(8 << 20))
        codes = []
        for _ in range(10):
            with wire.Connection(self.broker.port) as leaver:
                codes.append(leaver.call(held * 7 + UNKNOWN).code)
        self.assertEqual(codes, [3] * 9 + [2])
        self.assertEqual(self.bystander.call(wire.send("probe", 0, b"small")).code, 0)
        self.bystander.call(wire.send("probe", 1, b"for all who wait"))

    def test_unfinished_frames_are_limited_over_all_connections(self):
        most = struct.pack(">I", LARGEST_FRAME - 4) + bytes(LARGEST_FRAME - 100)
        crowd = [self.connect(self.broker.port) for _ in range(40)]
        for connection in crowd[:31]:
            connection.write(most)
        with self.assertRaises(ConnectionError):
            for connection in crowd[31:]:
                connection.write(most)
        self.assertIn("buffer too much", self.broker.output.read_text())

    def test_connections_cannot_take_the_descriptors_that_the_store_needs(self):
        resource.prlimit(self.broker.pid, resource.RLIMIT_NOFILE, (100, 100))
        with contextlib.ExitStack() as stack:
            crowd = [stack.enter_context(wire.Connection(self.broker.port)) for _ in range(150)]
            with self.assertRaises(ConnectionError):
                crowd[-1].call(UNKNOWN)
            self.assert_serves(self.bystander, "needs-new-files")
        self.assertIn("too many connections", self.broker.output.read_text())

        def accepted():
            with contextlib.suppress(ConnectionError), wire.Connection(self.broker.port) as late:
                return late.call(UNKNOWN)

        self.wait_for(accepted)

    def test_a_client_that_resets_in_mid_request_is_forgotten(self):
        for _ in range(100):
            with wire.Connection(self.broker.port) as rude:
                rude.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                rude.write(wire.pull("probe", 0, 0) * 20 + UNKNOWN[:9])

    @unittest.skipUnless(THOROUGH, "it takes two minutes")
    def test_a_connection_without_a_whole_frame_for_two_minutes_is_closed(self):
        idle, stalled = self.connect(self.broker.port), self.connect(self.namesrv.port)
        silent_slave = self.connect(self.broker.port + 1)
        began = time.monotonic()
        for byte in UNKNOWN[:10]:
            stalled.write(bytes([byte]))
            time.sleep(10)
            self.bystander.call(UNKNOWN)
            self.route_bystander.call(UNKNOWN)
        for connection in (silent_slave, idle, stalled):
            self.assert_closed(connection)
        self.assertGreater(time.monotonic() - began, 119)
