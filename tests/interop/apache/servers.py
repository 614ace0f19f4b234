"""Nameservers and brokers as child processes on free loopback ports: Apache's, and Hotfire's."""

import os
import random
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Self

from .artifacts import LIGHT_JVM, RELEASE, REPOSITORY, java

Maker = Literal["apache", "hotfire"]
Conf = Mapping[str, object]

LOOPBACK = "127.0.0.1"
PATIENCE = 180.0  # seconds for a start or a stop; a JVM on a busy machine needs many

_MAIN_CLASSES = {
    "namesrv": "org.apache.rocketmq.namesrv.NamesrvStartup",
    "broker": "org.apache.rocketmq.broker.BrokerStartup",
    "controller": "org.apache.rocketmq.controller.ControllerStartup",
}
_taken: set[int] = set()


def hotfire_program() -> Path:
    """$HOTFIRE, or what `./dev build` leaves."""
    return Path(os.environ.get("HOTFIRE", REPOSITORY / "build" / "release" / "hotfire")).resolve()


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return port not in _taken


def free_port() -> int:
    """A free port whose neighbours are free too: a broker also takes PORT-2 and PORT+1.

    It lies below the ephemeral range, so no client takes it while its server restarts.
    """
    while True:
        port = random.SystemRandom().randrange(20002, 32000, 4)
        block = range(port - 2, port + 2)
        if all(map(_is_free, block)):
            _taken.update(block)
            return port


class Server:
    """One process, which keeps its port and files over restarts. `with` starts and kills it."""

    def __init__(
        self, maker: Maker, role: str, folder: Path, conf: Conf, jvm: Sequence[str] = LIGHT_JVM
    ) -> None:
        self.maker: Maker = maker  # may be changed between a stop and a start
        self.release = RELEASE  # and so may this, which is Apache's
        self.role = role
        self.folder = folder.resolve()
        self.store = self.folder / "store"
        self.output = self.folder / "output.log"
        self.conf: dict[str, object] = {"listenPort": free_port(), **conf}
        self._jvm = jvm
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def port(self) -> int:
        return int(str(self.conf["listenPort"]))

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    def launch(self) -> None:
        """Starts the process and returns at once."""
        assert self._process is None
        self.store.mkdir(parents=True, exist_ok=True)
        conf, file = dict(self.conf), self.folder / f"{self.role}.conf"
        if self.maker == "apache":  # whose store is ~/store
            conf["bindAddress"] = LOOPBACK
            command = java(_MAIN_CLASSES[self.role], self.folder, self._jvm, self.release)
        else:
            command = [str(hotfire_program()), "node", self.role, "--store", str(self.store)]
        lines = (f"{k}={str(v).lower() if isinstance(v, bool) else v}\n" for k, v in conf.items())
        file.write_text("".join(lines))
        with self.output.open("wb") as output:
            self._process = subprocess.Popen(
                [*command, "-c", str(file)],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def wait_until_ready(self) -> None:
        assert self._process is not None
        word = b"boot success" if self.maker == "apache" else b"ready"
        deadline = time.monotonic() + PATIENCE
        while word not in self.output.read_bytes().split(b"already")[0]:
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                said = self.output.read_text(errors="replace")
                raise RuntimeError(f"{self.maker}'s {self.role} did not start:\n{said}")
            time.sleep(0.02)

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def stop(self) -> None:
        """A clean shutdown."""
        assert self._process is not None
        self._process.terminate()
        self._process.wait(PATIENCE)
        self._process = None

    def kill(self) -> None:
        """kill -9, if it runs."""
        if self._process is not None:
            self._process.kill()
            self._process.wait()
            self._process = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def print_logs(folder: Path) -> None:
    """The last lines of each server under it."""
    for log in sorted(folder.glob("**/*.log")):
        last = log.read_text(errors="replace").splitlines()[-15:]
        print(f"--- {log.relative_to(folder)}", *last, sep="\n", flush=True)


def nameserver(maker: Maker, folder: Path, jvm: Sequence[str] = LIGHT_JVM) -> Server:
    return Server(maker, "namesrv", folder, {}, jvm)


def broker(
    maker: Maker,
    folder: Path,
    namesrv: str,
    conf: Conf | None = None,
    jvm: Sequence[str] = LIGHT_JVM,
) -> Server:
    """broker-a of DefaultCluster, unless `conf` says otherwise."""
    defaults = {
        "brokerClusterName": "DefaultCluster",
        "brokerName": "broker-a",
        "namesrvAddr": namesrv,
        "brokerIP1": LOOPBACK,
        "brokerIP2": LOOPBACK,
    }
    return Server(maker, "broker", folder, {**defaults, **(conf or {})}, jvm)
