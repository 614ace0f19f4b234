"""Under SYNC_FLUSH, kill -9 on a loaded broker loses nothing that it acknowledged."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

from rig import THOROUGH, NodeTest
from sockets import wire

ROUNDS = 100 if THOROUGH else 4
QUEUES = 4
SENDERS = 4
IN_FLIGHT = 8  # For each sender.


def body_of(name):
    return name.encode().ljust(random.Random(name).choice([30, 200, 1024, 9000]), b".")


def keep_sending(port, prefix, acknowledged):
    """Appends (queue, offset, name) for each SEND_OK, until the broker dies."""
    with wire.Connection(port) as connection:
        try:
            for number in itertools.count():
                name = f"{prefix}-{number}"
                connection.write(wire.send("orders", number % QUEUES, body_of(name), number, name))
                if number >= IN_FLIGHT - 1 and (reply := connection.read()).code == 0:
                    place = int(reply.fields["queueId"]), int(reply.fields["queueOffset"])
                    acknowledged.append((*place, f"{prefix}-{reply.opaque}"))
        except ConnectionError:
            return


class Kills(NodeTest):
    def load_and_kill(self, broker, number, chance):
        acknowledged = []
        with ThreadPoolExecutor(SENDERS) as pool:
            senders = [
                pool.submit(keep_sending, broker.port, f"{number}-{sender}", acknowledged)
                for sender in range(SENDERS)
            ]
            try:
                self.wait_for(lambda: len(acknowledged) >= 100)
                time.sleep(chance.uniform(0, 0.1))
                self.assertFalse(any(sender.done() for sender in senders))
            finally:
                broker.kill()
        for sender in senders:
            sender.result()
        return acknowledged

    def assert_kept(self, broker, acknowledged):
        with wire.Connection(broker.port) as connection:
            for queue in range(QUEUES):
                wanted = [(offset, name) for where, offset, name in acknowledged if where == queue]
                stored = connection.read_queue("orders", queue, min(wanted)[0])
                for offset, name in wanted:
                    self.assertEqual(stored.get(offset), body_of(name), (queue, offset, name))

    def test_nothing_acknowledged_is_lost(self):
        chance = random.Random(1)
        # Small files, so that many kills strike near the making of one.
        broker = self.start_broker(
            flushDiskType="SYNC_FLUSH",
            mappedFileSizeCommitLog=1 << 20,
            mappedFileSizeConsumeQueue=20_000,
        )
        everything = []
        for number in range(ROUNDS):
            acknowledged = self.load_and_kill(broker, number, chance)
            if number % 3 == 1:  # Again, about when it recovers.
                broker.launch()
                time.sleep(chance.uniform(0, 0.02))
                broker.kill()
            broker.start()
            self.assertIn("recovered clean=false", broker.output.read_text())
            self.assert_kept(broker, acknowledged)
            everything += acknowledged
        self.assert_kept(broker, everything)
        print(f"{ROUNDS} kills, and all {len(everything)} acknowledged messages are there")
