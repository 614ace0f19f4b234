"""on_apache.py CONF COMMAND...: as `hotfire serve CONF -- COMMAND`, but on Apache's servers."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from apache.artifacts import LIGHT_JVM
from apache.servers import broker, nameserver

# So that a busy machine fails no send, and the store stays small.
FORGIVING = {
    "waitTimeMillsInSendQueue": 60_000,
    "osPageCacheBusyTimeOutMills": 60_000,
    "mappedFileSizeCommitLog": 64 << 20,
}
JVM = (*LIGHT_JVM, "-Xmx1g")  # For bodies of 4 MiB.


def main(conf_file: str, *command: str) -> int:
    lines = Path(conf_file).read_text().splitlines()
    conf = dict(line.split("=", 1) for line in lines if not line.startswith("#"))
    with (
        tempfile.TemporaryDirectory() as folder,
        nameserver("apache", Path(folder, "namesrv")) as namesrv,
        broker("apache", Path(folder, "broker"), namesrv.address, {**FORGIVING, **conf}, JVM),
    ):
        variables = dict.fromkeys(("NAMESRV_ADDR", "ROCKETMQ_NAME_SERVER"), namesrv.address)
        return subprocess.call(command, env={**os.environ, **variables})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
