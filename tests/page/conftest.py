"""These tests share the fixtures and helpers of the cluster tests."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cluster"))
from browser import browser, page, site  # noqa: E402, F401
from fixtures import cluster, lab, private_folders, pytest_runtest_makereport  # noqa: E402, F401
