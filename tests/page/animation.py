"""Makes the README's animation: a simulated leader is cut off under load, and is replaced.

First it collects what the server sends. Then it gives that to the page frame by frame, on a clock
of its own, so that a slow machine makes the same smooth picture. Debian's img2webp encodes it.

Usage: animation.py FILE.webp
"""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from browser import chromium  # noqa: E402
from harness import Lab  # noqa: E402
from web import Site  # noqa: E402

FRAME_MS = 80
WINDOW = {"width": 960, "height": 600}
OPENING = [
    "up --set zookeeper.session.timeout.ms=3000",
    "topic create orders --assignment 2:3:1",
    "load start orders --rate 2 --acks 1",
]
# Each line, and for how many milliseconds of the lab's time its effects are shown.
STORY = [(None, 3000), ("isolate 2 --from peers,registry", 6000), ("heal", 4000)]


def collect_updates(site):
    for line in OPENING:
        assert site.command(line)["done"], line
    updates = [site.state()]
    while not (updates[0]["scene"] and updates[0]["scene"]["time_ms"] > 2000):
        updates = [site.state()]
    for line, span in STORY:
        assert line is None or site.command(line)["done"], line
        end = updates[-1]["scene"]["time_ms"] + span
        while updates[-1]["scene"]["time_ms"] < end:
            updates.append(site.state(run=updates[-1]["run"], after=updates[-1]["version"]))
    return updates


def draw_frames(page, site, updates, folder):
    waiting = []
    page.route("**/state?*", lambda route: waiting.append(route))
    page.clock.install(time=0)
    page.goto(site.url)
    page.clock.pause_at(3)
    first, last = (round(updates[index]["scene"]["time_ms"]) for index in (0, -1))
    for now in range(first, last, FRAME_MS):
        while updates[0]["scene"]["time_ms"] <= now + 1:
            while not waiting:
                page.evaluate("0")
            waiting.pop().fulfill(json=updates.pop(0))
        while not waiting:  # The page asks again when it has taken the update.
            page.evaluate("0")
        page.clock.run_for(FRAME_MS)
        page.screenshot(path=folder / f"{now:09}.png")
    return sorted(folder.glob("*.png"))[3:]  # In the first, the picture is still finding its size.


with tempfile.TemporaryDirectory() as folder:
    lab = Lab(Path(folder) / "lab")
    try:
        site = Site(lab, simulated=True, timing="class")
        updates = collect_updates(site)
        with chromium() as browser:
            frames = draw_frames(browser.new_page(viewport=WINDOW), site, updates, Path(folder))
        site.close()
        options = ["-min_size", "-lossless", "-d", str(FRAME_MS)]
        subprocess.run(["img2webp", *options, *frames, "-o", sys.argv[1]], check=True)
    finally:
        lab.clear_away()
