"""The JSON Schema against the program's own reader."""

import json
import re

from jsonschema import Draft7Validator
from manual import ROOT, InFolder, hotfire, refusal, scenario_examples
from ruamel.yaml import YAML

SCHEMA = json.loads(hotfire("schema").stdout)
TYPES = SCHEMA["definitions"]

# A scenario in which each definition of the schema stands at the @.
PLACES = {
    "cluster": "cluster: {@}",
    "broker": "cluster: {brokers: [{@}]}",
    "topic": "topics: {b: {@}}",
    "producer": "producers: {p: {@}}",
    "producer-member": "producers: {p: {members: {0: {@}}}}",
    "transaction": "producers: {p: {transaction: {@}}}",
    "consumer": "consumers: {c: {@}}",
    "consumer-member": "consumers: {c: {members: {0: {@}}}}",
}
CHOICES = {
    "final-heal": "final-heal: @",
    "invariant": "require: @",
    "message-type": "topics: {b: {type: @}}",
    "send": "producers: {p: {send: @}}",
    "checker": "producers: {p: {transaction: {checker: @}}}",
    "from": "consumers: {c: {from: @}}",
    "kind": "consumers: {c: {kind: @}}",
    "model": "consumers: {c: {model: @}}",
    "request": "steps: {lose-request: @}",
    "errand": "steps: {errand: @}",
}
ACCEPTED = [
    *(f"duration: {time}" for time in ("90 s", "1m30s", "1.5H", "2 minutes", "+5s", "'1_000ms'")),
    *(f"cluster: {{disk: {size}}}" for size in ("64 MiB", "64mb", "1.5GB", "1048576")),
    *(f"cluster: {{rocketmq: {version}}}" for version in ("4.9", "5", "5.3", "5.3.3", "5.x")),
    *(f"cluster: {{vary: {flag}}}" for flag in ("true", "No", "OFF", "'false'")),
    *(f"cluster: {{groups: {count}}}" for count in ("2", "'2'", "' 2 '")),
    *(f"consumers: {{c: {{fails: {share}}}}}" for share in ("0", "0.5 %", "200PPM", "5\uff05")),
    *(f"topics: {topics}" for topics in ("a", "7", "[a, {b: {queues: 2}}]", "{a: , b: []}")),
    "about: 断电之后",
    "about:\ncluster:\nsteps:\nchaos:\nrequire:\nexpect:",
    "producers: {}\nconsumers: []",
    "chaos: ALL\nrequire: NO_LOSS\nfinal-heal: Quorum",
    "chaos: [Power_Loss, kill]",
    "cluster: {config: [{listenPort: 1}, {flushDiskType: sync_flush}], conf: []}",
    "producers: {p: {rate: 3 / 10s, messages: '1,000', tags: 1, send: ASYNC}}",
    "producers: {p: {transaction: }}",
    "consumers: {c: {count: 2, filter: '', members: {1: {takes: 0}}, shares-client: }}",
    "consumers: {c: &c {takes: 1ms}, d: {<<: *c, client: {maxReconsumeTimes: 3}}}",
    "x-slow: &slow {takes: 1ms}\nconsumers: {c: *slow}",
    "steps: {clock: broker-a-0, by: -5m, drift: -1%, at: 0}",
    "steps: [{partition: [broker-a-0, [namesrv-0]], one-way: yes}, {heal: All, at: 1s}]",
    "steps: {when: store.flushing, on: broker-a-0, lose-reply: SEND}",
    "steps: {slow-link: [broker-a-0, namesrv-0], bandwidth: 1 MiB/s}",
    "steps: [{resize-topic: a, to: 8}, {reset-offset: a-consumer, to: 1s}]",
    "expect: {lost: 0, acked: ['> 1,000', '<1_000_000'], faults: ==0, excused.send-retry: '<.5'}",
    "seed: 7\ndigest: 0123456789012345",
]
REFUSED = [
    "topic: a",
    "duration: 60",
    "duration: long",
    "cluster: {replica: 2}",
    "cluster: {replicas: two}",
    "cluster: {rocketmq: 4.8}",
    "cluster: {config: {flushDisktype: SYNC_FLUSH}}",
    "cluster: {config: {brokerName: x}}",
    "topics: {a: {queue: 4}}",
    "producers:",
    "producers: {p: {rate: 50}}",
    "producers: {p: {client: {sendMsgTimeOut: 1}}}",
    "consumers: {c: {fails: 5}}",
    "consumers: {c: {orderly: maybe}}",
    "consumers: {c: {members: {first: {}}}}",
    "steps: [{at: 1s}]",
    "steps: [{kil: broker-a-0}]",
    "steps: [{kill: broker-a-0, stop: broker-a-0}]",
    "steps: [{flip-bit: broker-a-0, for: 1s}]",
    "steps: [{kill: broker-a-0, when: store.flushin}]",
    "steps: [{fill-disk: broker-a-0, to: 88}]",
    "chaos: [heal]",
    "require: [no-los]",
    "expect: {aked: 1}",
    "expect: {acked: many}",
]


def whole(text):
    return text if text.startswith("topics:") else f"topics: [a]\n{text}"


def complaints(text):
    # An editor hands the schema what JSON can hold, so keys become strings.
    value = json.loads(json.dumps(YAML(typ="safe", pure=True).load(text)))
    return [error.message[:300] for error in Draft7Validator(SCHEMA).iter_errors(value)]


def offered(place, stray):
    """The names that the reader offers in place of one that is like none of them."""
    said = refusal(whole(place.replace("@", stray)))
    return sorted(said.strip().split("; choose from ")[1].split(", "))


class Schema(InFolder):
    def test_it_is_a_schema_whose_references_resolve(self):
        Draft7Validator.check_schema(SCHEMA)
        self.assertEqual(set(re.findall(r'#/definitions/([^"]+)', json.dumps(SCHEMA))), set(TYPES))

    def test_it_takes_the_library_the_regressions_and_the_manual(self):
        files = [*ROOT.glob("scenarios/library/*.yaml"), *ROOT.glob("tests/regressions/*.yaml")]
        self.assertGreater(len(files), 50)
        for name, text in [(path.name, path.read_text()) for path in files] + scenario_examples():
            self.assertEqual(complaints(text), [], name)

    def test_it_takes_the_repro_files_that_the_program_writes(self):
        strict = ["--require", "no-loss,no-duplicates,order", "--out", self.folder]
        hotfire("run", "hunt", "--seeds", "60", "--no-shrink", *strict)
        hotfire("run", "power-loss", "--seeds", "3", *strict)
        hotfire("audit", ROOT / "docs/example-conf", "--seeds", "1", "--out", self.folder)
        files = list(self.folder.glob("*.yaml"))
        self.assertGreater(len(files), 15)
        for path in files:
            self.assertEqual(complaints(path.read_text()), [], path.name)

    def test_it_takes_each_spelling_that_the_reader_does(self):
        for text in map(whole, ACCEPTED):
            with self.subTest(text):
                self.assertEqual((refusal(text), complaints(text)), ("", []))

    def test_it_refuses_mistakes_as_the_reader_does(self):
        for text in [*map(whole, REFUSED), "about: no topics"]:
            with self.subTest(text):
                self.assertTrue(refusal(text))
                self.assertTrue(complaints(text))

    def test_it_knows_exactly_the_readers_keys(self):
        stray = "qqqqqqqqqq: 1"
        self.assertEqual(sorted(SCHEMA["properties"]), offered("@", stray))
        for name, place in PLACES.items():
            self.assertEqual(sorted(TYPES[name]["properties"]), offered(place, stray), name)
        steps = {step["required"][0]: step["properties"] for step in TYPES["step"]["anyOf"]}
        self.assertEqual(sorted(steps), offered("steps: {@}", stray))
        for name, keys in steps.items():
            self.assertEqual(sorted(keys), offered(f"steps: {{{name}: x, @}}", stray), name)

    def test_it_knows_exactly_the_readers_choices(self):
        for name, place in CHOICES.items():
            self.assertEqual(sorted(TYPES[name]["examples"]), offered(place, "qqqqqqqqqq"), name)

    def test_it_knows_exactly_the_readers_settings(self):
        # They are too many for a message to list, so each name that the sources quote is tried.
        sources = [ROOT / "broker/config/settings.cc", *ROOT.glob("scenarios/plan/*.cc")]
        text = "".join(path.read_text() for path in sources)
        quoted = set(re.findall(r'"([a-z]+[A-Z]\w+)"', text))
        for name, place in {
            "config": "cluster: {config: {@}}",
            "producer-client": "producers: {p: {client: {@}}}",
            "consumer-client": "consumers: {c: {client: {@}}}",
        }.items():
            known = set(TYPES[name]["properties"])
            for key in quoted | (set() if name == "config" else known):
                said = refusal(whole(place.replace("@", f"{key}: 1")))
                unknown = re.search("unknown or unsupported|cannot be set for all", said)
                self.assertEqual(key in known, not unknown, f"{name}: {key}: {said}")
