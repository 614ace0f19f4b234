"""The command line and the conf file of `hotfire node`, and what it does to its store."""

import fcntl
import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import apache
from rig import NodeTest
from sockets import wire


class Command(NodeTest):
    def launch(self, role, conf, *options, environment=None):
        (self.folder / "my.conf").write_text(conf)
        inherited = {key: value for key, value in os.environ.items() if key != "NAMESRV_ADDR"}
        process = subprocess.Popen(
            [apache.hotfire_program(), "node", role, "-c", "my.conf", *options],
            cwd=self.folder,
            env=inherited | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def launch_broker(self, conf, *options, **more):
        return self.launch("broker", conf, "--store", "data", "--port", "0", *options, **more)

    def port_of(self, process):
        line = process.stdout.readline()
        self.assertRegex(line, rf"^ready {process.args[2]}=127\.0\.0\.1:\d+\n$")
        return int(line.split(":")[1])

    def stop(self, process, how=signal.SIGTERM):
        process.send_signal(how)
        _, errors = process.communicate(timeout=wire.PATIENCE)
        self.assertEqual(process.returncode, 0, errors)
        return errors

    def assert_ends(self, process, status, message):
        output, errors = process.communicate(timeout=wire.PATIENCE)
        self.assertEqual((process.returncode, output), (status, ""), errors)
        self.assertIn(message, errors)

    def route(self):
        reply = self.connect(self.namesrv.port).call(wire.request(wire.ROUTE, {"topic": "TBW102"}))
        return json.loads(reply.body)["brokerDatas"][0] if reply.code == 0 else None

    def test_a_broker_is_in_the_routes_from_ready_until_it_stops(self):
        conf = "brokerName = east\r\nbrokerClusterName: Shop\r\nbrokerIP1=127.0.0.9\r\n"
        broker = self.launch_broker(conf + f"namesrvAddr=localhost:{self.namesrv.port};\r\n")
        port = self.port_of(broker)
        route = self.route()
        self.assertEqual((route["brokerName"], route["cluster"]), ("east", "Shop"))
        self.assertEqual(route["brokerAddrs"], {"0": f"127.0.0.9:{port}"})
        self.assertIn("brokerIP1 sends others to 127.0.0.9", self.stop(broker))
        self.assertIsNone(self.route())

    def test_the_nameserver_can_come_from_the_environment(self):
        self.port_of(self.launch_broker("", environment={"NAMESRV_ADDR": self.namesrv.address}))
        self.assertEqual(self.route()["brokerName"], socket.gethostname())

    def test_no_conf_moves_the_files_or_the_listener(self):
        elsewhere = self.folder / "elsewhere"
        conf = f"storePathRootDir={elsewhere}\nstorePathCommitLog={elsewhere}/log\n"
        port = apache.free_port()
        conf += f"bindAddress=127.0.0.9\nlistenPort={port}\n"
        broker = self.launch("broker", conf, "--store", "data", environment={"HOME": elsewhere})
        self.assertEqual(self.port_of(broker), port)
        self.assert_serves(self.connect(port))
        sockets = Path("/proc/net/tcp").read_text()
        for listening in (port, port + 1):
            self.assertIn(f"0100007F:{listening:04X} 00000000:0000 0A", sockets)
        notes = self.stop(broker)
        self.assertEqual(notes.count("is ignored: all files are under --store"), 2)
        self.assertIn("only --listen says where to listen", notes)
        self.assertFalse(elsewhere.exists())
        self.assertTrue((self.folder / "data/commitlog" / ("0" * 20)).exists())

    def test_messages_outlast_a_stop_by_either_signal(self):
        for count, how in enumerate([signal.SIGTERM, signal.SIGINT, signal.SIGTERM], 1):
            broker = self.launch_broker("")
            connection = self.connect(self.port_of(broker))
            self.assert_serves(connection)
            self.assertEqual(len(connection.read_queue("probe", 0)), count)
            self.assertIn("recovered clean=true", self.stop(broker, how))

    def test_lines_count_as_apache_reads_them_unless_set_overrides_them(self):
        conf = "maxMessageSize=10 \nflushDisktype=SYNC_FLUSH\nenableDLegerCommitLog=true\\"
        broker = self.launch_broker(conf, "--set", "enableDLegerCommitLog=false")
        self.assertEqual(
            self.connect(self.port_of(broker)).call(wire.send("a", 0, bytes(11))).code, 0
        )
        notes = self.stop(broker)
        self.assertIn("my.conf:1: maxMessageSize '10 ' is read by Apache as '4194304'", notes)
        self.assertIn("Apache ignores keys that it lacks: flushDisktype", notes)
        broker = self.launch_broker("maxMessageSize=10 ", "--set", "maxMessageSize=10")
        self.assertEqual(
            self.connect(self.port_of(broker)).call(wire.send("a", 0, bytes(11))).code, 13
        )
        self.assertNotIn("maxMessageSize", self.stop(broker))

    def test_a_store_is_locked_against_both_kinds_of_broker(self):
        first = self.launch_broker("")
        self.port_of(first)
        self.assert_ends(self.launch_broker(""), 3, "data is in use")
        with (self.folder / "data/lock").open("r+") as lock:
            # Java's FileChannel.tryLock(0, 1, false).
            self.assertRaises(BlockingIOError, fcntl.lockf, lock, fcntl.LOCK_EX | fcntl.LOCK_NB, 1)
            self.stop(first)
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB, 1)
            self.assert_ends(self.launch_broker(""), 3, "data is in use")

    def test_a_taken_port_or_a_foreign_store_ends_with_status_3(self):
        taken = self.launch("namesrv", f"listenPort={self.namesrv.port}")
        self.assert_ends(taken, 3, f"cannot listen on {self.namesrv.address}")
        segment = self.folder / "data/commitlog" / ("0" * 20)
        segment.parent.mkdir(parents=True)
        segment.write_bytes(b"x" * 5000)
        broker = self.launch_broker("mappedFileSizeCommitLog=4096")
        self.assert_ends(broker, 3, "is not a segment of 4096 bytes")
        self.assertEqual(segment.read_bytes(), b"x" * 5000)

    def test_a_nameserver_needs_no_store(self):
        namesrv = self.launch("namesrv", "", "--port", "0")
        self.assertEqual(self.connect(self.port_of(namesrv)).call(wire.request(31_000)).code, 3)
        self.stop(namesrv)

    def test_bad_input_ends_with_status_2_and_writes_nothing(self):
        peers = "controllerDLegerPeers=n0-127.0.0.1:1"
        for role, conf, options, message in [
            ("brokr", "", [], "did you mean 'broker'"),
            ("broker", "enableDLegerCommitLog=true", [], "my.conf:1: enableDLegerCommitLog"),
            ("broker", "aclEnable=true", [], "no access control"),
            ("broker", "brokerRole=SLAVE", [], "brokerId must be above 0"),
            ("broker", "enableControllerMode=true", [], "needs a controllerAddr"),
            ("broker", "haListenPort=70000", [], "haListenPort: '70000' is not a port"),
            ("broker", "namesrvAddr=127.0.0.1", [], "is not HOST:PORT"),
            ("broker", "namesrvAddr=127.0.0.1:1,127.0.0.1:2", [], "with ';' between"),
            ("broker", "brokerIP1=127.0.0.1 # me", [], "is not an IPv4 address"),
            ("broker", "", ["--set", "flushDisktype=SYNC_FLUSH"], "did you mean 'flushDiskType'"),
            ("broker", "", ["--set", "flushDiskType=often"], "--set: flushDiskType 'often'"),
            ("broker", "", ["--set", "flushDiskType"], "expected KEY=VALUE"),
            ("broker", "", ["--rocketmq", "3"], "expected 4.9 or 5"),
            ("namesrv", "enableControllerInNamesrv=true", [], "'node controller'"),
            ("controller", "controllerType=jRaft", [], "controllerType"),
            ("controller", peers, [], "is not an id in controllerDLegerPeers"),
            ("controller", peers + ";n0-127.0.0.1:2", [], "repeats an id"),
        ]:
            with self.subTest(message):
                process = self.launch(role, conf, "--store", "data", "--port", "0", *options)
                self.assert_ends(process, 2, message)
                self.assertFalse((self.folder / "data").exists())
        self.assert_ends(self.launch("broker", "", "--port", "0"), 2, "needs --store")
        a_file = self.launch("broker", "", "--port", "0", "--store", "my.conf")
        self.assert_ends(a_file, 2, "my.conf")
