"""These tests share the helpers of the cluster tests and of the page's tests."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / each) for each in ("cluster", "page")]
from fixtures import private_folders  # noqa: E402, F401
