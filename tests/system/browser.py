"""Drives a headless Chromium through the DevTools protocol, over a pipe."""

import base64
import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from harness import wait_until

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-back-forward-cache",  # so that Back loads the page again, as it does a file
]


class Page:
    """One tab. Anything that a page logs or throws fails the next script."""

    def __init__(self, process):
        self.process = process
        self.received = b""
        self.events = []
        self.last_id = 0
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.received:
            more = self.process.stdout.read1()
            assert more, "the browser has gone"
            self.received += more
        message, self.received = self.received.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.last_id:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def navigate(self, method, **parameters):
        self.events.clear()
        self.call(method, **parameters)
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self.events.append(self.receive())
        self.settle()

    def settle(self):
        self.run("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def resize(self, width):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.settle()

    def open(self, file, width=1200):
        self.navigate("Page.navigate", url="about:blank")
        self.resize(width)
        self.navigate("Page.navigate", url=file.as_uri())

    def leave_and_come_back(self):
        self.navigate("Page.navigate", url="about:blank")
        history = self.call("Page.getNavigationHistory")
        self.navigate("Page.navigateToHistoryEntry", entryId=history["entries"][history["currentIndex"] - 1]["id"])

    def run(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        complaints = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        assert [event for event in self.events if event.get("method") in complaints] == []
        return reply["result"].get("value")

    def each(self, selector, expression="node.innerText"):
        """The expression's value for each `node` that the selector finds."""
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map((node) => {expression})")

    def text(self, selector):
        (text,) = self.each(selector)
        return text

    def choose(self, menu, label):
        index = self.each(f"#{menu} option", "node.textContent").index(label)
        self.each(f"#{menu}", f"(node.selectedIndex = {index}, node.dispatchEvent(new Event('change')))")

    def click(self, selector):
        """Moves the mouse to the middle of the first such node, and clicks there."""
        middle = "(({x, y, width, height}) => ({x: x + width / 2, y: y + height / 2}))(node.getBoundingClientRect())"
        self.run(f"document.querySelector({json.dumps(selector)}).scrollIntoView({{block: 'center'}})")
        place = self.each(selector, middle)[0]
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        self.settle()
        for action in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=action, button="left", clickCount=1, **place)
        self.settle()

    def wait_for(self, selector):
        wait_until(lambda: self.each(selector, "true"), seconds=20)

    def print(self, file):
        """Writes a PDF on A4 paper."""
        file.write_bytes(base64.b64decode(self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)["data"]))


@contextmanager
def chromium(profile):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("no Chromium on the PATH")
    command = [program, *FLAGS, *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={profile}"]
    # Chromium reads commands from descriptor 3 and answers on 4. The time limit ends a test that waits for ever.
    with subprocess.Popen(
        ["timeout", "900", "sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        process_group=0,
    ) as process:
        try:
            yield Page(process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
