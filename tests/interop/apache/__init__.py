"""Apache RocketMQ's own servers and tools, and the proofs that compare Hotfire with them.

With tests/interop on the module path:

    with nameserver("apache", tmp / "namesrv") as namesrv:
        with broker("hotfire", tmp / "broker", namesrv.address, {"flushDiskType": "SYNC_FLUSH"}):
            print(mqadmin(namesrv.address, "clusterList").stdout)
"""

from .artifacts import LIGHT_JVM, classpath, java, mqadmin
from .servers import Maker, Server, broker, free_port, hotfire_program, nameserver

__all__ = [
    "LIGHT_JVM",
    "Maker",
    "Server",
    "broker",
    "classpath",
    "free_port",
    "hotfire_program",
    "java",
    "mqadmin",
    "nameserver",
]
