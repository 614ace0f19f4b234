"""The C++ of the reference pages compiles. tests/tutorial and tests/install build the rest."""

import os
import subprocess
import unittest

from manual import ROOT, blocks

PREAMBLE = """
#include <hotfire/broker/client/producer.h>
#include <hotfire/broker/client/push_consumer.h>
#include <hotfire/broker/client/simple_consumer.h>
#include <hotfire/sim/sim.h>
using namespace hotfire;
using namespace hotfire::broker;
using namespace hotfire::sim;
using namespace std::chrono_literals;
// What the pages leave to the reader.
Task<TransactionResolution> Check(const MessageView&);
bool Debit();
bool Bill(const ReceivedMessage&);
"""


class Listings(unittest.TestCase):
    def test_they_compile(self):
        pages = [ROOT / "docs" / name for name in ("client.md", "extending.md", "library.md")]
        listings = [text for page in pages for text in blocks(page, "cpp")]
        self.assertGreater(len(listings), 5)
        source = PREAMBLE
        for number, text in enumerate(listings):
            head = f"Task<> Listing{number}(Host& host, Node& node, Client& client)"
            source += text if text.startswith("sim::Task") else f"{head} {{\n{text}co_return;\n}}\n"
        flags = ["-std=c++20", "-fsyntax-only", "-I", os.environ["HOTFIRE_INCLUDE_DIR"]]
        command = [os.environ["CXX"], *flags, "-xc++", "-"]
        done = subprocess.run(command, input=source, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
