"""Runs Application.java, and talks to it."""

import queue
import subprocess
import threading
from collections import defaultdict
from pathlib import Path

from apache.artifacts import LIGHT_JVM, java
from apache.servers import PATIENCE, Conf

SOURCE = Path(__file__).with_name("Application.java")


class Application:
    def __init__(self, home: Path, properties: Conf) -> None:
        properties = {"rocketmq.client.rebalance.waitInterval": 1_000, **properties}
        jvm = java("", home, [*LIGHT_JVM, *(f"-D{k}={v}" for k, v in properties.items())])
        command = [*jvm[: jvm.index("Launcher")], str(SOURCE)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._lines: queue.Queue[str] = queue.Queue()
        self._unread: defaultdict[str, list[list[str]]] = defaultdict(list)
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self) -> None:
        assert self._process.stdout is not None
        for line in self._process.stdout:
            self._lines.put(line)

    def tell(self, line: str) -> None:
        print(line, file=self._process.stdin, flush=True)

    def next(self, event: str) -> list[str]:
        """The other words of the next line that begins with this one."""
        while not self._unread[event]:
            first, *rest = self._lines.get(timeout=PATIENCE).split()
            self._unread[first].append(rest)
        return self._unread[event].pop(0)

    def next_body(self) -> str:
        return self.next("call")[0]

    def close(self) -> None:
        with self._process:
            self._process.kill()
            self._reader.join()
