"""Plays one script on real processes and in the simulator."""

import pytest
from harness import BIN, run

BACK_ENDS = pytest.mark.parametrize("words", [[], ["--sim"]], ids=["processes", "simulator"])


def play(folder, script, *words):
    """All that it prints, with each line end as a blank, so that wrapping does not matter."""
    path = folder / "story.lab"
    path.write_text(script)
    result = run([BIN / "ctl", "run", path, *words])
    return " ".join((result.stdout + result.stderr).split())
