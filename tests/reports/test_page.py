"""report.html in headless Chromium."""

import re

from browser import Browser
from rig import ABOUT, MARKUP, NAME, SPELT_NAME, Rig

MILLION = """
topics: {orders: {queues: 4}}
producers: {shop: {topic: orders, count: 4, rate: 200/s, size: 64B}}
consumers: {billing: {topic: orders, count: 2}}
duration: 130s
steps: [{at: 60s, kill: broker-a-0, for: 1s}]
"""

# Counts the strokes of the next frames.
COUNT_STROKES = """window.strokes = 0;
for (const name of ["fillRect", "fillText", "lineTo"]) {
    const draw = CanvasRenderingContext2D.prototype[name];
    CanvasRenderingContext2D.prototype[name] = function (...given) {
        ++strokes;
        return draw.apply(this, given);
    };
}"""


class Page(Rig):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, place="", **options):
        self.browser.open(self.out / "report.html", place, **options)

    def tearDown(self):
        self.browser.wait_for("true")
        self.assertEqual(self.browser.complaints, [])
        self.assertEqual(self.browser.requests, [(self.out / "report.html").as_uri()])

    def events_in_view(self, other_than=None):
        def read(text):
            return int(re.search(r"[\d,]+", text)[0].replace(",", ""))

        while (count := read(self.browser.text(".events header .muted", "in view"))) == other_than:
            pass
        return count

    def test_clicking_a_lost_message_shows_its_life(self):
        self.sweep("loss.yaml", "--no-shrink")
        self.open()
        self.assertIn("2 of 2 seeds failed", self.browser.text("h1"))
        self.browser.click(".finding .action")
        first = re.search(r"message \d+", self.summary()["failures"][0]["what"])[0]
        self.browser.text("#life h2", f"The life of {first}")

        chip = "[data-invariant=no-loss] .chips a:nth-child(3)"
        other = self.browser.text(chip)
        self.assertNotEqual(other, first)
        self.browser.click(chip)
        life = self.browser.text("#life", f"The life of {other}")
        for words in (f"sends {other} ", "SEND_OK", "loses power", "lacks it", "SYNC_FLUSH"):
            self.assertIn(words, life)
        self.assertIn("append", self.browser.text(".events", f"of {other}"))

    def test_a_red_tick_on_the_timeline_opens_its_message(self):
        self.hotfire("replay", "loss.yaml", "--seed", "1", "--out", "out", status=1)
        self.open("#run=0&message=0")
        self.browser.click("button", "Whole run")
        box = self.browser.box(".timeline canvas")
        # Under the line of shop-0, which has the fourth lane.
        y = round(26 + 3.64 * 44 + 12)
        x = self.browser.evaluate(f"""document.querySelector(".timeline canvas").getContext("2d")
            .getImageData(0, {y}, {box["width"]}, 1).data
            .findLastIndex((red, at, all) => at % 4 == 0 && red > 2 * all[at + 1] + 50) / 4""")
        self.assertGreater(x, 0)
        self.browser.click_at(box["x"] + x, box["y"] + y)
        self.assertIn("lost", self.browser.text("#life", "never consumed"))

    def test_names_and_tags_stay_text(self):
        self.sweep(f"{NAME}.yaml")
        self.open()
        self.browser.text("h1", SPELT_NAME)
        self.browser.click(".finding summary")
        self.browser.text(".finding pre", "sh")
        self.assertEqual(self.browser.evaluate("document.querySelectorAll('img').length"), 0)
        self.browser.click(".finding a", "before shrinking")
        self.browser.text(".run > header", ABOUT)
        self.browser.text(".run h1", MARKUP)
        self.browser.text(".events code", '</script><i>\\"标签\\"&')
        self.assertEqual(self.browser.evaluate("document.querySelectorAll('img, td i').length"), 0)

    def test_a_passing_replay_has_charts_roles_and_both_themes(self):
        self.hotfire("replay", "disk-full-cleanup", "--seed", "1", "--out", "out")
        self.open(scheme="dark")
        self.assertIn("Disk use", self.browser.text(".chart", "85%: any file goes"))
        self.browser.wait_for("document.querySelectorAll('.plot canvas').length == 6")
        background = "getComputedStyle(document.body).backgroundColor"
        dark = self.browser.evaluate(background)
        self.browser.click("#theme")
        light = self.browser.evaluate(background)
        self.assertLess(int(re.search(r"\d+", dark)[0]), 50)
        self.assertGreater(int(re.search(r"\d+", light)[0]), 200)
        self.browser.click(".finder input")
        self.browser.call("Input.insertText", text="12")
        self.browser.click(".finder button")
        self.assertIn("consumes it", self.browser.text("#life", "message 12"))

    def test_a_passing_sweep_replays_nothing(self):
        self.sweep("broadcast", status=0)
        self.assertLess((self.out / "report.html").stat().st_size, 150_000)
        self.open()
        self.assertIn("PASS", self.browser.text("h1"))
        self.assertRegex(self.browser.text(".coverage", "Probes"), r"\d+ of \d+ reached")

    def test_a_frame_of_a_million_events_costs_no_more_than_the_screen_holds(self):
        (self.folder / "million.yaml").write_text(MILLION)
        self.hotfire("replay", "million.yaml", "--seed", "1", "--out", "out")
        self.assertGreater(self.summary()["events"], 1_000_000)
        self.open("#run=0&message=70000")
        self.browser.text("#life", "consumes it")
        self.browser.click(".events label")
        count = self.events_in_view()
        self.browser.click("button", "Whole run")
        count = self.events_in_view(other_than=count)
        self.assertGreater(count, 500_000)
        box = self.browser.box(".timeline canvas")
        self.browser.evaluate(COUNT_STROKES)
        while count > 100:
            self.browser.evaluate("strokes = 0")
            self.browser.mouse("mouseWheel", box["x"] + 300, box["y"] + 60, deltaX=0, deltaY=-600)
            before, count = count, self.events_in_view(other_than=count)
            self.assertLess(count, before)
            self.assertIn(self.browser.evaluate("strokes"), range(1, 20_000))
            self.assertLess(self.browser.evaluate("document.querySelectorAll('*').length"), 3_000)
