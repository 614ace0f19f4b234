"""Three controllers and two brokers, all of them real processes."""

import contextlib
import json

import apache
from rig import NodeTest
from sockets import wire


def leader_among(controllers):
    return next((each for each in controllers if "raft-leader" in each.output.read_text()), None)


class Failover(NodeTest):
    def start_controllers(self):
        while True:  # Each also takes the port 100 higher.
            ports = [apache.free_port() for _ in range(3)]
            if {port + 100 for port in ports}.isdisjoint([*ports, self.namesrv.port]):
                break
        peers = ";".join(f"n{index}-127.0.0.1:{port}" for index, port in enumerate(ports))
        controllers = []
        for index, port in enumerate(ports):
            conf = {"listenPort": port, "scanNotActiveBrokerInterval": 200}
            conf |= {"controllerDLegerPeers": peers, "controllerDLegerSelfId": f"n{index}"}
            server = apache.Server("hotfire", "controller", self.folder / f"n{index}", conf)
            controllers.append(self.enterContext(server))
            if index == 1:
                self.wait_for(lambda: leader_among(controllers))
        # One that joins a running group has no vote until it has caught up.
        self.wait_for(lambda: "raft-admitted" in controllers[2].output.read_text())
        return controllers

    def master_address(self):
        with wire.Connection(self.namesrv.port) as namesrv:
            reply = namesrv.call(wire.request(wire.ROUTE, {"topic": "TBW102"}))
        return reply.code == 0 and json.loads(reply.body)["brokerDatas"][0]["brokerAddrs"].get("0")

    def send_until_acknowledged(self, broker, body):
        def acknowledged():
            with contextlib.suppress(ConnectionError), wire.Connection(broker.port) as connection:
                return connection.call(wire.send("orders", 0, body)).code == 0

        self.wait_for(lambda: self.master_address() == broker.address)
        self.wait_for(acknowledged)

    def test_the_slave_takes_over_with_all_that_was_acknowledged(self):
        controllers = self.start_controllers()
        conf = {
            "enableControllerMode": True,
            "controllerAddr": ";".join(controller.address for controller in controllers),
            "allAckInSyncStateSet": True,
            "brokerHeartbeatInterval": 100,
            "syncBrokerMetadataPeriod": 200,
            "syncControllerMetadataPeriod": 200,
            "checkSyncStateSetPeriod": 200,
        }
        first, second = self.start_broker("first", **conf), self.start_broker("second", **conf)
        self.wait_for(lambda: "sync-set set=1,2@" in first.output.read_text())
        bodies = [b"message %d" % number for number in range(20)]
        for body in bodies:
            self.send_until_acknowledged(first, body)

        leader_among(controllers).kill()
        first.kill()
        self.send_until_acknowledged(second, b"after")
        reader = self.connect(second.port)
        self.wait_for(lambda: b"after" in reader.read_queue("orders", 0).values())
        stored = dict.fromkeys(reader.read_queue("orders", 0).values())
        self.assertEqual(list(stored), [*bodies, b"after"])

        first.start()
        self.wait_for(lambda: "sync-set set=1,2@" in second.output.read_text())
