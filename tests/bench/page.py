"""How soon a change is on the page with 40 viewers, and the server's memory under many events.

One viewer is Chromium. The others ask for the same updates, and do not draw them.
"""

import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / each) for each in ("cluster", "page")]
from basics import new_lab, report  # noqa: E402
from browser import PROJECTOR, chromium  # noqa: E402
from web import Site  # noqa: E402

VIEWERS = 40
CHANGES = 30
# A restart here makes some hundreds of events. This is an hour of one every ten seconds.
RESTARTS = 360

NOTE_CHANGES = """() => new MutationObserver(() => {
  const shown = document.querySelector('.alerts').textContent !== '';
  if (shown !== window.shown) Object.assign(window, { shown, at: Date.now() });
}).observe(document.body, { subtree: true, childList: true, characterData: true })"""


def view(site, over):
    connection = HTTPConnection(site.host)
    run, version = "", 0
    while not over.is_set():
        connection.request("GET", f"/state?run={run}&after={version}")
        answer = connection.getresponse().read().decode()
        run, version = re.match(r'{"run":"(\w+)","version":(\d+)', answer).groups()


def delays_ms(lab, page):
    """From before `ctl` is started until the document has changed."""
    page.wait_for_selector(".network")
    page.evaluate(NOTE_CHANGES)
    for change in range(CHANGES):
        time.sleep(0.2 + change / 137)  # At every phase of the server's looks.
        began = time.time() * 1000
        lab.ctl("heal" if change % 2 else "slow 3 1ms")
        while page.evaluate("window.shown") != (change % 2 == 0):
            time.sleep(0.05)
        yield page.evaluate("window.at") - began


def resident_mb(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


with new_lab() as lab, ThreadPoolExecutor(VIEWERS) as pool:
    lab.ctl("up --ports auto")
    lab.ctl("topic create t --partitions 3")
    lab.ctl("load start t")
    site = Site(lab)
    over = threading.Event()
    viewers = [pool.submit(view, site, over) for _ in range(VIEWERS - 1)]
    try:
        with chromium() as browser:
            page = browser.new_page(viewport=PROJECTOR)
            page.goto(site.url)
            report(f"A change to the page, {VIEWERS} viewers", "ms", 100, [*delays_ms(lab, page)])
        lab.ctl("load stop")
        lab.ctl("topic create many --partitions 50")
        memory = []
        for restart in range(1, RESTARTS + 1):
            lab.ctl(f"restart {2 + restart % 2}")
            lab.expect("under-replicated == 0 within 60s")
            if restart % (RESTARTS // 4) == 0:
                memory.append(f"{resident_mb(site.process.pid):.1f}")
        count = lab.events("--last", 1)[-1]["id"].removeprefix("e")
        print(f"The server's resident MB after each quarter of {count} events: {', '.join(memory)}")
    finally:
        over.set()
        for viewer in viewers:
            viewer.result()
