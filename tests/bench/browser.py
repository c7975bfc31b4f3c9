"""brokerlab.html in Chromium: its size, its start, its frames, and going back in time."""

import os
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS / each) for each in ("cluster", "page", "browser")]
from basics import report  # noqa: E402
from tabs import FILE, ChromiumTab, button, chromium_context  # noqa: E402

OPENINGS = 7
FRAME_SECONDS = 10
RUN_MS = 300_000

# It presses the button as soon as it is there, and notes when the first broker is drawn.
START_AT_ONCE = """new MutationObserver((_, observer) => {
  const buttons = [...document.querySelectorAll('button')];
  const start = buttons.find((each) => each.textContent === 'Start three brokers');
  if (start && !window.pressed) window.pressed = start.click() ?? true;
  if (!document.querySelector('.network')) return;
  document.body.dataset.startedMs = performance.now();
  observer.disconnect();
}).observe(document, { subtree: true, childList: true })"""

COUNT_FRAMES = """new Promise((resolve) => {
  const began = performance.now();
  let frames = 0;
  const count = (now) =>
    now - began < 1000 ? (frames++, requestAnimationFrame(count)) : resolve(frames);
  requestAnimationFrame(count);
})"""

# From the move of the time bar until the page shows another moment.
GO_BACK = """(moment) => new Promise((resolve) => {
  const began = performance.now();
  const clock = () => document.querySelector('.clock').textContent;
  const before = clock();
  const bar = document.querySelector('.time-bar input');
  bar.value = moment;
  bar.dispatchEvent(new Event('input', { bubbles: true }));
  const moved = () => Math.abs(parseFloat(clock()) - parseFloat(before)) > 10;
  const look = () => moved() ? resolve(performance.now() - began) : requestAnimationFrame(look);
  look();
})"""


def start_ms():
    with chromium_context() as context:
        context.add_init_script(START_AT_ONCE)
        tab = ChromiumTab(context)
        tab.open(FILE.as_uri())
        return float(tab.read("//body[@data-started-ms]", "dataset.startedMs"))


def start_cluster(context, mode, brokers, partitions):
    tab = ChromiumTab(context)
    tab.open(FILE.as_uri())
    tab.click(button(mode))
    tab.click(button("Start three brokers"))
    for broker in range(4, brokers + 1):
        tab.run(f"start {broker}")
    tab.run(f"topic create t --partitions {partitions} --replication-factor 3")
    tab.run("load start t")
    return tab


def frames_a_second():
    with chromium_context() as context:
        tab = start_cluster(context, "ZooKeeper", 9, 50)
        return [tab.evaluate(COUNT_FRAMES) for _ in range(FRAME_SECONDS)]


def going_back_ms(mode):
    """To the ends of the last two minutes, which take longest to reach."""
    with chromium_context() as context:
        tab = start_cluster(context, mode, 3, 3)
        for line in ("kill 2", "start 2", "isolate 3", "heal", "restart 1"):
            tab.run(line)
            tab.run(f"step {RUN_MS // 5}ms")
        return [tab.page.evaluate(GO_BACK, RUN_MS * share // 100) for share in (79, 99) * 3]


report("The file's size", "MB", 4, [FILE.stat().st_size / 1e6])
report("Opening to a running cluster", "ms", 1000, [start_ms() for _ in range(OPENINGS)])
report("A frame, 9 brokers and 50 partitions", "ms", 20, [1000 / n for n in frames_a_second()])
for mode in ("ZooKeeper", "KRaft"):
    report(f"Going back in five minutes, {mode}", "ms", 1000, going_back_ms(mode))
print(f"The load average was {os.getloadavg()[0]:.1f}.")
