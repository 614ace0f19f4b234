"""The clusters that the benchmark measures, each started until it has acknowledged a send."""

import contextlib
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import apache

from . import wire

Subject = Literal["apache", "node", "serve"]
Conf = Mapping[str, object]

JVM = ("-Xmx1g",)
TOPIC = "load"


@dataclass(frozen=True)
class Cluster:
    folder: Path
    namesrv_port: int
    pids: list[int]  # The nameserver's first, and the master's last.
    seconds_to_first_send: float


def _insist(port: int, frame: bytes, wanted: int = 0) -> wire.Reply:
    """Repeats a request until it gets that code, at intervals of a fiftieth of the time so far."""
    began = time.monotonic()
    while True:
        try:
            with wire.Connection(port) as connection:
                reply = connection.call(frame)
            if reply.code == wanted:
                return reply
            why = reply.remark
        except ConnectionError as failure:
            why = str(failure)
        waited = time.monotonic() - began
        if waited > 300:
            raise RuntimeError(f"port {port} does not serve: {why}")
        time.sleep(max(0.0005, waited / 50))


def _master_port(namesrv_port: int, topic: str) -> int:
    route = json.loads(_insist(namesrv_port, wire.request(wire.ROUTE, {"topic": topic})).body)
    return int(route["brokerDatas"][0]["brokerAddrs"]["0"].split(":")[1])


def _launch_serve(stack: contextlib.ExitStack, folder: Path, conf: Conf) -> tuple[int, list[int]]:
    port = apache.free_port()
    file = folder / "broker.conf"
    file.write_text("".join(f"{key}={value}\n" for key, value in conf.items()))
    command = [str(apache.hotfire_program()), "serve", str(file), "--port", str(port)]
    output = stack.enter_context((folder / "output.log").open("wb"))
    process = stack.enter_context(
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    )
    stack.callback(process.kill)
    return port, [process.pid]


def _launch_servers(
    stack: contextlib.ExitStack, maker: apache.Maker, folder: Path, conf: Conf
) -> tuple[int, list[int]]:
    namesrv = apache.nameserver(maker, folder / "namesrv", JVM)
    stack.callback(namesrv.kill)
    namesrv.launch()
    # A broker that finds no nameserver waits 10 s before it tries again.
    _insist(namesrv.port, wire.request(wire.ROUTE, {"topic": "TBW102"}), wire.NO_TOPIC)
    master = apache.broker(maker, folder / "master", namesrv.address, conf, JVM)
    stack.callback(master.kill)
    master.launch()
    if conf.get("brokerRole") != "SYNC_MASTER":
        return namesrv.port, [namesrv.pid, master.pid]
    master.wait_until_ready()
    slave_conf = {**conf, "brokerRole": "SLAVE", "brokerId": 1}
    slave = apache.broker(maker, folder / "slave", namesrv.address, slave_conf, JVM)
    return namesrv.port, [namesrv.pid, stack.enter_context(slave).pid, master.pid]


@contextlib.contextmanager
def started(subject: Subject, conf: Conf) -> Iterator[Cluster]:
    """A nameserver and a broker, and a slave if that is a SYNC_MASTER, on new stores."""
    conf = {"brokerName": "broker-a", **conf}
    with contextlib.ExitStack() as stack:
        # Not in the system's temporary folder, which may be in memory, where a sync is free.
        beside = apache.hotfire_program().parent
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=beside)))
        began = time.monotonic()
        if subject == "serve":
            port, pids = _launch_serve(stack, folder, conf)
        else:
            maker: apache.Maker = "apache" if subject == "apache" else "hotfire"
            port, pids = _launch_servers(stack, maker, folder, conf)
        _insist(_master_port(port, "TBW102"), wire.send("first", 0, bytes(1024)))
        yield Cluster(folder, port, pids, time.monotonic() - began)


def create_topic(cluster: Cluster) -> None:
    """TOPIC, with eight queues."""
    fields = {"topic": TOPIC, "defaultTopic": "TBW102", "readQueueNums": 8, "writeQueueNums": 8}
    fields |= {"perm": 6, "topicFilterType": "SINGLE_TAG", "order": "false"}
    _insist(_master_port(cluster.namesrv_port, "TBW102"), wire.request(wire.CREATE_TOPIC, fields))
    _master_port(cluster.namesrv_port, TOPIC)
