"""The terminal's story, junit.xml, summary.md and the CMake function."""

import json
import os
import pathlib
import pty
import re
import subprocess
from xml.etree import ElementTree

from rig import HOTFIRE, LOSS, NAME, SPELT_NAME, Rig

FUNCTION = pathlib.Path(__file__).resolve().parents[2] / "cmake/hotfire-scenarios.cmake"


class Terminal(Rig):
    def on_terminal(self, **variables):
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        command = [HOTFIRE, "run", "loss.yaml", "--seeds", "2", "--no-shrink"]
        with subprocess.Popen(
            command, cwd=self.folder, env=environment, stdout=theirs, stderr=theirs
        ):
            os.close(theirs)
            text = b""
            try:
                while chunk := os.read(ours, 4096):
                    text += chunk
            except OSError:
                pass  # Linux says so once the other end has closed.
        os.close(ours)
        return text.decode()

    def test_a_finding_is_a_short_story(self):
        text = self.sweep("loss.yaml")
        story = text[text.index("  no-loss in") : text.index("\nThe timeline")]
        beats = [
            "sends message",
            "stores it",
            "SEND_OK",
            "loses power before it has flushed",
            "starts again",
            "a log that lacks it",
            "never (gets|consumed) it",
            "prevent  flushDiskType=SYNC_FLUSH",
            "replay  ",
        ]
        self.assertRegex(story, re.compile(".*".join(beats), re.DOTALL))
        self.assertLessEqual(story.count("\n"), 16)
        # The advice holds.
        self.sweep("loss.yaml", "--set", "flushDiskType=SYNC_FLUSH", status=0)

    def test_only_a_terminal_gets_a_bar_and_colour(self):
        self.assertNotRegex(self.sweep("loss.yaml", "--no-shrink"), "[\x1b\r]")
        text = self.on_terminal()
        self.assertRegex(text, r"\r\[[# ]+\] 0 of 2 seeds")
        self.assertIn("\x1b[1;31mFAIL", text)
        self.assertNotIn("\x1b", self.on_terminal(NO_COLOR="1"))


class Files(Rig):
    def cases(self):
        suite = ElementTree.parse(self.out / "junit.xml").find("testsuite")
        cases = suite.findall("testcase")
        self.assertEqual(int(suite.get("tests")), len(cases))
        self.assertEqual(int(suite.get("failures")), len(suite.findall("*/failure")))
        return cases

    def test_junit_has_a_case_for_each_scenario_and_a_replay_that_works(self):
        self.out = self.folder / NAME
        text = self.hotfire(
            "run", "broadcast", f"{NAME}.yaml", "--seeds", "2", "--out", NAME, status=1
        )
        self.assertNotIn("\x1b", text)
        passed, failed = self.cases()
        self.assertEqual((passed.get("name"), passed.find("failure")), ("broadcast", None))
        self.assertEqual(failed.get("name"), SPELT_NAME)
        self.assertEqual(failed.find("failure").get("type"), "no-loss")
        command = re.search(r"^  replay +(.*)", failed.find("failure").text, re.MULTILINE)[1]
        self.assertIn("the digest matches", self.execute("bash", "-c", command, status=1))

    def test_an_unmet_expectation_fails_its_case(self):
        (self.folder / "idle.yaml").write_text("topics: {orders: {}}\nexpect: {acked: '<5'}")
        self.sweep("idle.yaml")
        self.assertIn("acked <5", self.cases()[0].find("failure").get("message"))

    def test_markdown_keeps_names_as_text_and_joins_the_jobs_summary(self):
        job = self.folder / "job.md"
        job.write_text("earlier\n")
        self.sweep(f"{NAME}.yaml", "--no-shrink", GITHUB_STEP_SUMMARY=str(job))
        markdown = (self.out / "summary.md").read_text()
        self.assertEqual(job.read_text(), f"earlier\n{markdown}\n")
        prose, story = markdown.split("```text")
        self.assertNotIn("<", prose)
        self.assertIn("&amp;amp; \"q\" 'r' \\`s\\` \\|t\\| \\*u\\* \\\\N \\]\\]&gt; 订单", prose)
        row = next(line for line in prose.splitlines() if "**FAIL**" in line)
        self.assertEqual(len(re.findall(r"(?<!\\)\|", row)), 8)
        self.assertIn(" replay out/", story)

    def test_check_writes_them_too(self):
        place = {"topic": "orders", "broker": "broker-a", "queue": 0}
        lines = [
            {"type": "history", "format": 1},
            {"type": "send", "id": NAME, "result": "ok", "offset": 0, **place},
            {"type": "send", "id": "m2", "result": "ok", "offset": 1, **place},
            {"type": "deliver", "id": "m2", "group": "billing", "offset": 1, **place},
        ]
        (self.folder / "seen.jsonl").write_text("\n".join(map(json.dumps, lines)))
        self.hotfire("check", "seen.jsonl", "--out", "out", status=1)
        self.assertIn(f"message {SPELT_NAME}", self.cases()[0].find("failure").text)
        self.assertIn(SPELT_NAME, (self.out / "summary.md").read_text())
        self.assertNotIn("<img", (self.out / "report.html").read_text())


class CMakeFunction(Rig):
    def configure(self, call, status=0):
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.25)
            project(outside NONE)
            enable_testing()
            include("{FUNCTION}")
            {call}""")
        options = ["-G", "Ninja", "-B", "build", f"-DHOTFIRE_PROGRAM={HOTFIRE}"]
        return self.execute("cmake", *options, status=status)

    def test_each_scenario_becomes_a_test(self):
        (self.folder / "my cases").mkdir()
        (self.folder / "my cases/掉 电.yml").write_text(LOSS)
        self.configure("""
            hotfire_add_scenarios("my cases" broadcast SEEDS 2 ARGS --no-shrink)
            hotfire_add_scenarios(loss.yaml PREFIX safe. SEEDS 2
                                  ARGS --set flushDiskType=SYNC_FLUSH)""")
        text = self.execute("ctest", "--test-dir", "build", "-L", "hotfire", status=8)
        self.assertRegex(text, r"hotfire.掉 电 \.*\*+Failed")
        self.assertRegex(text, r"hotfire.broadcast \.* +Passed")
        self.assertRegex(text, r"safe.loss \.* +Passed")
        self.assertTrue((self.folder / "build/hotfire-out/safe.loss/report.html").exists())

    def test_a_missing_file_stops_the_configuration(self):
        self.assertIn("lost.yaml", self.configure("hotfire_add_scenarios(lost.yaml)", status=1))
