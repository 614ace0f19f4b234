"""Runs each hotfire command of the pages and of --help, with few seeds and on free ports.

A command must exit with 1 if its comment says "fails" or its output shows FAIL, and else with 0.
"""

import glob
import os
import re
import shlex
import shutil
import subprocess

from manual import PAGES, PROGRAM, ROOT, InFolder, blocks, commands, hotfire

CALL = re.compile(r"(?:\$ )?(?:(?:build/release/)?hotfire|\./dev(?= run)) (.*)")
MOST_SEEDS = {"run": "4", "audit": "1"}
# What a page calls a repro file: by a placeholder, or by a name that holds its hash.
REPRO = re.compile(r"hotfire-out/(REPRO|.*-seed-.*)\.yaml")


def calls_in(text):
    """The arguments of each call as typed, and the exit status that the text implies."""
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if call := CALL.fullmatch(line.strip()):
            typed, _, comment = call[1].partition(" #")
            yield typed.strip(), int("fails" in comment or following.startswith("FAIL"))


def with_option(words, name, value):
    if name not in words:
        return [words[0], name, value, *words[1:]]
    at = words.index(name) + 1
    return [*words[:at], value, *words[at + 1 :]]


class Commands(InFolder):
    def setUp(self):
        super().setUp()
        self.environment = {"PATH": os.environ["PATH"]}
        self.servers = []
        self.nameserver = None
        self.done = set()
        self.make_the_readers_files()

    def make_the_readers_files(self):
        shutil.copytree(ROOT / "docs/example-conf", self.folder / "docs/example-conf")
        for name in ("conf", "my-scenarios", "regressions"):
            (self.folder / name).mkdir()
        for name in ("broker-a", "broker-a-s"):
            conf = ROOT / f"docs/example-conf/{name}.conf"
            shutil.copy(conf, self.folder / f"conf/{name}.properties")
        (self.folder / "broker-b.conf").write_text("brokerName = broker-b\n")
        for name in ("my.yaml", "my-scenarios/my.yaml", "regressions/my.yaml"):
            (self.folder / name).write_text("topics: [orders]\n")
        self.run_well("serve", "--port", "0", "--", "true")  # Leaves a history.
        self.run_well("run", "power-loss", "--require", "no-loss", "--seeds", "4", status=1)
        shrunk = next(self.folder.glob("hotfire-out/*-shrunk-*.yaml"))
        shutil.copy(shrunk, self.folder / "hotfire-out/REPRO.yaml")

    def run_well(self, *words, status=0):
        done = hotfire(*words, cwd=self.folder, env=self.environment)
        self.assertEqual(done.returncode, status, f"{words}\n{done.stdout[-2000:]}{done.stderr}")

    def start(self, words):
        """Starts a server, and yields its address."""
        server = subprocess.Popen(
            [PROGRAM, *with_option(words, "--port", "0")],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.servers.append(server)
        ready = server.stdout.readline()
        self.assertRegex(ready, r"^ready \w+=127\.0\.0\.1:\d+$")
        return ready.strip().split("=")[1]

    def stop_servers(self):
        self.environment.pop("HOTFIRE_URL", None)
        endings = []
        while self.servers:
            server = self.servers.pop()
            server.terminate()
            endings.append((server.args, server.communicate()[1], server.returncode))
        self.assertEqual([ending for ending in endings if ending[2] != 0], [])

    def words_of(self, typed):
        words = []
        for word in shlex.split(re.sub(r" (&|> \S+)$", "", typed)):
            word = REPRO.sub("hotfire-out/REPRO.yaml", word)
            words += sorted(glob.glob(word, root_dir=self.folder)) if "*" in word else [word]
        if words[0] in MOST_SEEDS:
            words = with_option(words, "--seeds", MOST_SEEDS[words[0]])
        if words[0] == "shrink":
            words = with_option(words, "--runs", "100")
        return words

    def carry_out(self, typed, status):
        words = self.words_of(typed)
        if words[0] == "ctl" and "HOTFIRE_URL" not in self.environment:
            self.environment["HOTFIRE_URL"] = f"http://{self.start(['serve'])}"
        if words[:2] == ["node", "namesrv"]:
            self.nameserver = self.start(words)
        elif words[0] == "node":
            self.start(with_option(words, "-n", self.nameserver))
        elif words[0] == "serve" and "--" not in words:
            self.start(words)
        elif words[0] == "serve":
            # The reader's own tests would run here.
            self.run_well(*words[: words.index("--")], "--", "printenv", "NAMESRV_ADDR")
        elif words[0] == "ctl" or "--shard" in words or (typed, status) not in self.done:
            self.done.add((typed, status))
            self.run_well(*words, status=status)

    def follow(self, where, text):
        with self.subTest(where=where, example=text):
            try:
                for typed, status in calls_in(text):
                    self.carry_out(typed, status)
            finally:
                self.stop_servers()

    def test_the_pages(self):
        for page in PAGES:
            for text in blocks(page, "sh", "console"):
                # `./dev interop` runs those that start in its folder.
                if "cd tests/interop" not in text:
                    self.follow(page.name, text)
        self.assertGreater(len(self.done), 15)

    def test_the_help(self):
        self.assertGreater(len(commands()), 10)
        for command in ["", *commands()]:
            text = hotfire(*command.split(), "--help").stdout
            examples = re.search(r"^Examples?:\n(.*?)(\n\n|\Z)", text, re.M | re.S)[1]
            self.assertIn(f"hotfire {command}", examples)
            self.follow(f"{command} --help", examples)
