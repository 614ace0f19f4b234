"""What replay can show of a run."""

import json
import re
from xml.etree import ElementTree

from rig import HOTFIRE, NAME, SPELT_NAME, Rig


class Replay(Rig):
    def replay(self, *options, scenario="loss.yaml", status=1):
        return self.hotfire("replay", scenario, "--seed", "1", *options, status=status)

    def trace(self, *options):
        """Each line as its time, its node and the rest."""
        lines = re.findall(r"^ *(\d+\.\d{6}) (\S+) (.*)", self.replay(*options), re.MULTILINE)
        return [(float(at), node, rest) for at, node, rest in lines]

    def test_tracing_does_not_change_the_run(self):
        for scenario in ("failover", "pop-crash", "transaction-lost-commit", "all-faults"):
            texts = [
                self.replay(*options, scenario=scenario, status=0)
                for options in ([], ["--perfetto", "trace.json", "--out", "out"])
            ]
            plain, traced = (re.search(r"digest \w+", text)[0] for text in texts)
            self.assertEqual(plain, traced, scenario)

    def test_the_trace_has_steps_frames_and_appends_in_order(self):
        trace = self.trace("--trace")
        times = [at for at, _, _ in trace]
        self.assertEqual(times, sorted(times))
        self.assertIn((3.0, "broker-a-0", 'step what="power-loss broker-a-0"'), trace)
        lost = [rest for _, _, rest in trace if "lost=true" in rest]
        self.assertEqual(len(lost), 1)
        self.assertRegex(lost[0], r"^send-reply to=shop-0 message=\d+ lost=true result=SUCCESS")

    def test_filters_choose_from_the_whole_trace(self):
        whole = self.trace("--trace")
        chosen = [line for line in whole if 1 <= line[0] <= 2 and line[1] != "broker-a-0"]
        nodes = ["--node", "shop-0,namesrv-0", "--node", "broker-a-1", "--node", "billing-0"]
        self.assertGreater(len(chosen), 10)
        self.assertEqual(
            self.trace(*nodes, "--from", "1s", "--to", "2s"),
            [line for line in chosen if line[1] != "world"],
        )
        own = self.trace("--message", "17")
        self.assertEqual(
            own, [line for line in whole if re.search(r"message=(\d+,)*17\b", line[2])]
        )
        names = {rest.split()[0] for _, _, rest in own}
        self.assertLessEqual({"send", "append", "replicate", "send-reply", "sent"}, names)
        self.assertEqual(self.trace("--message", f"{17:032X}"), own)
        self.assertIn("The life of message 17", self.replay("--message", "17"))

    def test_a_filter_that_can_match_nothing_is_refused(self):
        for options, complaint in (
            (["--node", "brokr-a-0"], "did you mean 'broker-a-0'"),
            (["--message", "x1"], "neither a message's number"),
            (["--message", "99999"], "there is no message 99999"),
            (["--from", "3s", "--to", "2s"], "later than --to"),
            (["--perfetto", "."], "not a file's name"),
        ):
            self.assertIn(complaint, self.replay(*options, status=2))

    def test_until_tells_each_nodes_state(self):
        text = self.replay("--until", "900ms", status=0)
        sent = int(re.search(r"shop-0 +running\n +sent \d+, acknowledged (\d+)", text)[1])
        ends = re.findall(r"queue ends of orders: 0=(\d+) 1=(\d+)", text)
        self.assertEqual([int(a) + int(b) for a, b in ends], [sent, sent])
        self.assertRegex(text, "broker-a-0 +running, master")
        self.assertRegex(text, "billing-0 +down since 0s")
        self.assertRegex(self.replay("--until", "3.5s", status=0), "broker-a-0 +powered off")

    def test_perfetto_has_a_process_for_each_node_and_ends_what_it_begins(self):
        self.replay("--perfetto", "new/trace.json")
        events = json.loads((self.folder / "new/trace.json").read_text())["traceEvents"]
        processes = {each["args"]["name"]: each["pid"] for each in events if each["ph"] == "M"}
        begun, ended = (
            {each["id"]: each for each in events if each["ph"] == phase} for phase in "be"
        )
        self.assertEqual(begun.keys(), ended.keys())
        spans = [(b["pid"], b["name"], b["ts"], ended[key]["ts"]) for key, b in begun.items()]
        self.assertIn((processes["broker-a-0"], "power-loss", 3_000_000, 4_000_000), spans)
        self.assertTrue(all(start <= end for _, _, start, end in spans))
        send = next(each for each in events if each["name"] == "send" and each["ph"] == "i")
        self.assertIn('</script><i>\\"标签\\"&', send["args"]["detail"])

    def test_graphviz_draws_the_slice_and_keeps_the_name_as_text(self):
        self.replay("--graphviz", "slice.dot", scenario=f"{NAME}.yaml")
        self.execute("dot", "-Tsvg", "slice.dot", "-o", "slice.svg")
        picture = ElementTree.parse(self.folder / "slice.svg")
        text = " ".join(each.text for each in picture.findall(".//{*}text"))
        for words in (f"{SPELT_NAME}, seed 1", "loses power", "no-loss: billing never consumed"):
            self.assertIn(words, text)
        self.assertGreater(len(picture.findall(".//{*}g[@class='edge']")), 5)

    def test_gdb_stops_inside_the_code_that_caused_an_event(self):
        commands = ["-ex", "break hotfire_event", "-ex", "run", "-ex", "backtrace", "-ex", "kill"]
        replay = ["replay", "loss.yaml", "--seed", "1", "--node", "broker-a-0", "--from", "4001ms"]
        text = self.execute("gdb", "-nx", "-batch", *commands, "--args", HOTFIRE, *replay)
        self.assertEqual(len(re.findall(r"^ +4\.\d{6} broker-a-0 ", text, re.MULTILINE)), 1)
        self.assertRegex(text, re.compile("#0 .*hotfire_event.* hotfire::broker::", re.DOTALL))
