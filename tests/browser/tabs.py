"""A tab with the file in it. BROKERLAB_BROWSER names the browser: chromium, firefox or webkit.

Playwright drives Chromium. It cannot drive Debian's Firefox and WebKit, so those get WebDriver.
Elements are named by XPath, which both understand.
"""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection

from browser import PROJECTOR, chromium
from harness import BIN, free_port, wait_for

FILE = BIN.parent / "brokerlab.html"
BROWSER = os.environ.get("BROKERLAB_BROWSER", "chromium")
WAIT_SECONDS = 120


def button(label):
    return f'//button[normalize-space() = "{label}" and not(@disabled)]'


def element(path):
    return f"document.evaluate({json.dumps(path)}, document).iterateNext()"


class Tab:
    """A subclass has `go_to`, `evaluate`, `click`, `enter` and `file_saved_by`."""

    def open(self, url):
        self.go_to("about:blank")  # Otherwise a new fragment would not load the file again.
        self.go_to(url)

    def read(self, path, what="textContent"):
        """Waits until there is such an element."""
        script = f"[{element(path)}].filter(Boolean).map((each) => each.{what})"
        return wait_for(lambda: self.evaluate(script), path, WAIT_SECONDS)[0]

    def run(self, line):
        self.enter('//*[@id = "command"]', line)
        return self.read(f'//*[@role = "log"][code = "$ ctl {line}"]/pre[. != "Running…"]')


class ChromiumTab(Tab):
    def __init__(self, context):
        self.page = context.new_page()
        self.page.set_default_timeout(WAIT_SECONDS * 1000)
        self.page.on("dialog", lambda question: question.accept())

    def go_to(self, url):
        self.page.goto(url)

    def evaluate(self, script):
        return self.page.evaluate(script)

    def click(self, path):
        self.page.click(path)

    def enter(self, path, text):
        self.page.fill(path, text)
        self.page.press(path, "Enter")

    def file_saved_by(self, path):
        with self.page.expect_download() as download:
            self.click(path)
        return download.value.path().read_text()


class WebDriverTab(Tab):
    def __init__(self, port, capabilities):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=WAIT_SECONDS)
        self.path = "/session"
        self.path += "/" + self.ask("", capabilities={"alwaysMatch": capabilities})["sessionId"]

    def ask(self, path, method="POST", **values):
        self.connection.request(method, self.path + path, json.dumps(values).encode())
        reply = self.connection.getresponse()
        value = json.load(reply)["value"]
        assert reply.status == 200, value
        return value

    def act_on(self, path, action, **values):
        self.read(path)
        (name,) = self.ask("/element", using="xpath", value=path).values()
        self.ask(f"/element/{name}/{action}", **values)

    def go_to(self, url):
        self.ask("/url", url=url)

    def evaluate(self, script):
        return self.ask("/execute/sync", script=f"return {script}", args=[])

    def click(self, path):
        self.act_on(path, "click")

    def enter(self, path, text):
        self.act_on(path, "value", text=text + "\ue007")

    def file_saved_by(self, path):
        """WebDriver knows no downloads, so the file is taken as the page offers it."""
        self.evaluate(
            "void (URL.createObjectURL = (blob) => "
            "(blob.text().then((text) => (document.body.dataset.saved = text)), '#'), "
            "HTMLAnchorElement.prototype.click = () => {})"
        )
        self.click(path)
        return self.read("//body[@data-saved]", "dataset.saved")


@contextmanager
def chromium_context(file=FILE):
    """The test fails if the page has an error, breaks its policy or asks for anything else."""
    with chromium() as browser:
        context = browser.new_context(viewport=PROJECTOR)
        urls, errors = [], []
        context.on("request", lambda request: urls.append(request.url))
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield context
        assert {url for url in urls if not url.startswith("blob:")} == {file.as_uri()}
        assert not errors


@contextmanager
def webdriver_tab():
    port = free_port()
    command, capabilities = {
        "firefox": (
            ["geckodriver", "--websocket-port", str(free_port())],
            {"moz:firefoxOptions": {"args": ["-headless"]}},
        ),
        "webkit": (["WebKitWebDriver"], {}),
    }[BROWSER]

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*command, f"--port={port}"]) as driver:
        try:
            wait_for(is_listening, command[0], WAIT_SECONDS)
            tab = WebDriverTab(port, capabilities)
            try:
                yield tab
            finally:
                tab.ask("", "DELETE")
        finally:
            driver.terminate()


@contextmanager
def new_tab():
    if BROWSER == "chromium":
        with chromium_context() as context:
            yield ChromiumTab(context)
    else:
        with webdriver_tab() as tab:
            yield tab
