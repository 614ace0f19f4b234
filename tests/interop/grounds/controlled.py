"""A stage with controllers, which elect whom a case names or replace a master that is killed."""

import json
from typing import ClassVar

from apache.servers import LOOPBACK, Conf, Maker, Server, free_port
from apache.wire import Code, Request, now_millis, send, wait_for

from .stage import HOUR, Stage

GROUP = {"clusterName": "DefaultCluster", "brokerName": "broker-a"}
PROBE = send("Probes", b".", {"WAIT": "false"})
CONF = {
    "enableControllerMode": True,
    "controllerHeartBeatTimeoutMills": HOUR,
    "haMaxTimeSlaveNotCatchup": HOUR,
    "syncBrokerMetadataPeriod": 1_000,
}


class Elections(Stage):
    controller_maker: ClassVar[Maker] = "hotfire"
    controller_count: ClassVar[int] = 1
    late_controllers: ClassVar[int] = 0  # So many of the last are left for a case to start.
    elects_unclean: ClassVar[bool] = True
    controllers: ClassVar[list[Server]]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        ports = {f"n{number}": free_port() for number in range(cls.controller_count)}
        shared = {
            "controllerDLegerGroup": "controllers",
            "controllerDLegerPeers": ";".join(f"{n}-{LOOPBACK}:{p}" for n, p in ports.items()),
            "enableElectUncleanMaster": cls.elects_unclean,
            "notifyBrokerRoleChanged": False,
        }
        cls.controllers = []
        for name, port in ports.items():
            conf = {**shared, "listenPort": port, "controllerDLegerSelfId": name}
            controller = Server(cls.controller_maker, "controller", cls.folder / name, conf)
            cls.addClassCleanup(controller.kill)
            cls.controllers.append(controller)
        for controller in cls.controllers[: cls.controller_count - cls.late_controllers]:
            controller.start()

    def setUp(self) -> None:
        self.controller = self.controllers[0]
        self.operator = self.connect(self.controller)

    def join(self, name: str, conf: Conf) -> Server:
        """Members get the ids 1 and 2, in this order, and the first is master."""
        addresses = ";".join(controller.address for controller in self.controllers)
        return self.start_broker(name, {**CONF, "controllerAddr": addresses, **conf})

    def join_both(self, conf: Conf) -> tuple[Server, Server]:
        master = self.join("first", conf)
        self.await_office(master)
        slave = self.join("second", conf)
        self.await_in_sync(2)
        return master, slave

    def await_in_sync(self, count: int) -> None:
        def in_sync() -> int:
            answer = self.operator.call(Request(Code.REPLICA_INFO, GROUP))
            return len(json.loads(answer.body)["syncStateSet"]) if answer.code == 0 else 0

        wait_for(f"{count} in sync", lambda: in_sync() == count)

    def elect(self, member: int) -> None:
        fields = {**GROUP, "brokerId": member, "designateElect": True}
        wait_for("an election", lambda: self.operator.call(Request(Code.ELECT, fields)).code == 0)

    def await_office(self, server: Server) -> int:
        """Yields when the last send began that it refused, or 0."""
        client, began = self.connect(server), [0]

        def takes_a_send() -> bool:
            began.append(now_millis())
            return client.call(PROBE).code == 0

        wait_for("a master", takes_a_send)
        return began[-2]
