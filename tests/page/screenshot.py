"""Makes the README's picture: a split brain under load.

Usage: screenshot.py FILE.png
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from browser import PROJECTOR, chromium  # noqa: E402
from harness import Lab  # noqa: E402
from web import Site  # noqa: E402

with tempfile.TemporaryDirectory() as folder, chromium() as browser:
    lab = Lab(Path(folder) / "lab")
    try:
        lab.ctl("up --ports auto")
        lab.ctl("topic create orders --assignment 1:2:3,2:3:1,3:1:2")
        page = browser.new_page(viewport=PROJECTOR)
        page.goto(Site(lab).url)
        lab.ctl("load start orders --rate 12")
        lab.expect("acked:orders above 60 within 20s")
        lab.ctl("isolate 2 --from peers,registry")
        lab.expect("leader:orders-1 == 3 within 2session")
        lab.ctl("produce orders --count 12 --partition 1 --acks 1 --to 2")
        lab.ctl("produce orders --count 9 --partition 1 --to 3")
        page.wait_for_timeout(4000)  # For the plots to show what came of it.
        page.screenshot(path=sys.argv[1])
    finally:
        lab.clear_away()
