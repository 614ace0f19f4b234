"""The audit's part of report.html, in headless Chromium."""

from browser import Browser
from rig import MARKUP, Rig


class Page(Rig):
    def test_a_cell_leads_to_its_timeline_and_a_line_stays_text(self):
        (self.folder / "a.conf").write_text(f"brokerName=a\nflushDiskType=SYNC_FLUSH # {MARKUP}\n")
        options = ["--faults", "power-loss", "--seeds", "4", "--out", "out"]
        self.hotfire("audit", "a.conf", *options, "--set", "flushDiskType=SYNC_FLUSH")
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(self.out / "report.html")
        self.assertIn("none in 8 runs", browser.text(".audit h1"))
        self.assertIn(MARKUP, browser.text(".audit .conf", "SYNC_FLUSH #"))
        self.assertEqual(browser.evaluate("document.querySelectorAll('span.harm.wary').length"), 0)
        browser.click("a.harm.bad")
        browser.text("#life h2", "The life of message")
        self.assertEqual(browser.complaints, [])
