"""The pages' YAML loads, their links lead somewhere, and they cover the command line."""

import re
import unittest

from manual import FENCE, PAGES, ROOT, blocks, commands, options, refusal, scenario_examples
from ruamel.yaml import YAML


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class Pages(unittest.TestCase):
    def test_each_scenario_loads(self):
        self.assertGreater(len(scenario_examples()), 5)
        for name, text in scenario_examples():
            self.assertEqual(refusal(text), "", name)

    def test_other_yaml_is_part_of_a_library_scenario_or_is_for_another_tool(self):
        library = [path.read_text() for path in (ROOT / "scenarios/library").glob("*.yaml")]
        for page in PAGES:
            for text in blocks(page, "yaml"):
                YAML(typ="safe").load(text)
                if not re.search(r"^(topics|apiVersion|jobs|- run):", text, re.M):
                    self.assertTrue(any(text in each for each in library), f"{page}:\n{text}")

    def test_links_lead_somewhere(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md"]:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_paths_that_they_name_exist(self):
        folders = "broker|cmake|model|reports|scenarios|sim|tests"
        for page in PAGES:
            for path in re.findall(rf"`((?:{folders})/[a-z_/.*-]+)`", prose(page)):
                with self.subTest(page=page.name, path=path):
                    self.assertTrue(any(ROOT.glob(path)))

    def test_each_command_and_option_is_described(self):
        manual = "".join(page.read_text() for page in PAGES)
        for command in commands():
            for words in (f"hotfire {command}", *options(command)):
                self.assertTrue(re.search(rf"{words}(?![\w-])", manual), f"{command}: {words}")

    def test_the_builders_example_is_the_one_that_is_built(self):
        built = (ROOT / "tests/install/outside/billing_test.cc").read_text()
        shown = [text for page in PAGES for text in blocks(page, "cpp") if "PlanBuilder" in text]
        self.assertTrue(shown)
        for text in shown:
            self.assertIn(text, built)
