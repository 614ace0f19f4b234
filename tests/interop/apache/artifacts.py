"""Fetches Apache's jars through Maven, and builds the command that runs one of their classes."""

import functools
import hashlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[2]

RELEASE = "5.3.3"  # the one that Hotfire is compared with

# For a JVM that should start soon and take little. A benchmark passes options of its own.
LIGHT_JVM = ("-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")

_BUILD_CLASSPATH = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"


@functools.cache
def classpath(release: str = RELEASE) -> str:
    """The nameserver, the broker and the tools. The first call downloads them."""
    pom, launcher = HERE / "pom.xml", HERE / "Launcher.java"
    digest = hashlib.sha256(pom.read_bytes() + launcher.read_bytes()).hexdigest()[:12]
    cache = REPOSITORY / "build" / "interop" / f"apache-{release}-{digest}"
    cache.mkdir(parents=True, exist_ok=True)
    listing = cache / "classpath"
    if not listing.exists() or not all(map(os.path.exists, listing.read_text().split(":"))):
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            fresh = Path(scratch) / "classpath"
            maven = [
                "mvn",
                "-q",
                "-B",
                "-f",
                str(pom),
                f"-Drocketmq.version={release}",
                _BUILD_CLASSPATH,
            ]
            subprocess.run([*maven, f"-Dmdep.outputFile={fresh}"], check=True, stdout=sys.stderr)
            subprocess.run(["javac", "-d", str(cache), str(launcher)], check=True)
            fresh.replace(listing)
    return f"{cache}:{listing.read_text()}"


def java(
    main_class: str, home: Path, jvm: Sequence[str] = LIGHT_JVM, release: str = RELEASE
) -> list[str]:
    """The command for a class of Apache's. It writes under `home` and asks no name service."""
    home.mkdir(parents=True, exist_ok=True)
    (home / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
    (home / "conf").mkdir(exist_ok=True)
    shutil.copy(HERE / "logback.xml", home / "conf" / "logback_broker.xml")  # where 4.9 looks
    opened = ("java.net", "java.nio", "jdk.internal.ref", "sun.nio.ch")
    return [
        "java",
        *jvm,
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opened),
        "-Djava.net.preferIPv4Stack=true",
        f"-Djdk.net.hosts.file={home / 'hosts'}",
        f"-Djava.io.tmpdir={home}",
        f"-Duser.home={home}",
        f"-Drmq.logback.configurationFile={HERE / 'logback.xml'}",
        f"-Drocketmq.home.dir={home}",
        "-cp",
        classpath(release),
        "Launcher",
        main_class,
    ]


def mqadmin(namesrv: str, command: str, *args: str) -> subprocess.CompletedProcess[str]:
    """Runs one command. mqadmin exits with 0 even when it fails: look at the output."""
    with tempfile.TemporaryDirectory() as home:
        tool = java("org.apache.rocketmq.tools.command.MQAdminStartup", Path(home))
        line = [*tool, command, "-n", namesrv, *args]
        # Its timeouts are fixed, and its own start can exceed them on a busy machine.
        for _ in range(5):
            done = subprocess.run(line, capture_output=True, text=True, timeout=300, check=True)
            if "RemotingTimeoutException" not in done.stdout + done.stderr:
                break
        return done
