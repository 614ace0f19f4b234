"""Drives Debian's headless Chromium through the DevTools protocol, on a pair of pipes."""

import base64
import fcntl
import json
import os
import subprocess
import tempfile


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        commands, to_browser = os.pipe()
        from_browser, answers = os.pipe()

        def connect():
            # Chromium reads descriptor 3 and writes 4.
            spare = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, answers)]
            os.dup2(spare[0], 3)
            os.dup2(spare[1], 4)

        self.process = subprocess.Popen(
            [
                "chromium-headless-shell",
                "--remote-debugging-pipe",
                "--no-sandbox",  # It has none as root, or in most containers.
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--hide-scrollbars",
                f"--user-data-dir={self.profile.name}",
            ],
            preexec_fn=connect,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(answers)
        self.commands = os.fdopen(to_browser, "wb", buffering=0)
        self.answers = os.fdopen(from_browser, "rb", buffering=0)
        self.unread = b""
        self.calls = 0
        self.session = {}
        self.complaints = []  # Exceptions, and all that reaches the console.
        self.requests = []
        self.loads = 0
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self.commands.close()  # At which it exits.
        self.process.wait()
        self.answers.close()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            chunk = self.answers.read(1 << 20)
            if not chunk:
                raise EOFError("the browser has gone")
            self.unread += chunk
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        event = message.get("method")
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.complaints.append(message["params"])
        elif event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        elif event == "Page.loadEventFired":
            self.loads += 1
        return message

    def call(self, method, **params):
        self.calls += 1
        command = {"id": self.calls, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, page, place="", scheme="light", size=(1400, 900)):
        """Forgets what earlier pages did."""
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=size[0],
            height=size[1],
            deviceScaleFactor=1,
            mobile=False,
        )
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        for url in ("about:blank", page.as_uri() + place):
            self.complaints, self.requests, loads = [], [], self.loads
            self.call("Page.navigate", url=url)
            while self.loads == loads:
                self.receive()

    def evaluate(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']} {self.complaints}")
        return answer["result"].get("value")

    def wait_for(self, expression):
        """Yields its first true value, once the page has been drawn."""
        return self.evaluate(f"""(async () => {{
            for (const start = Date.now(); Date.now() - start < 60000; ) {{
                const value = {expression};
                for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
                if (value) return value;
            }}
            throw new Error("it never came true");
        }})()""")

    def text(self, selector, holding=""):
        """Waits for the element, and for it to hold that text."""
        return self.wait_for(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .map((each) => each.innerText).find((text) => text.includes({json.dumps(holding)}))""")

    def box(self, selector, holding=""):
        """Scrolls to the element, and yields where it is."""
        return self.wait_for(f"""((found) => found && (found.scrollIntoView({{block: "nearest"}}),
            found.getBoundingClientRect().toJSON()))(
            [...document.querySelectorAll({json.dumps(selector)})]
                .find((each) => each.textContent.includes({json.dumps(holding)})))""")

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def click_at(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, x, y, button="left", clickCount=1)

    def click(self, selector, holding=""):
        box = self.box(selector, holding)
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
