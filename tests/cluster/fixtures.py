"""Fixtures that give a test a lab of its own, and clear it away whatever happens."""

import pytest
from harness import Lab, processes_under


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    lab = getattr(item, "lab", None)
    if report.failed and lab and report.when != "teardown":
        report.sections.append(("The lab when the test failed", lab.post_mortem()))


@pytest.fixture
def lab(request, tmp_path):
    """A lab in which nothing has been started."""
    request.node.lab = Lab(tmp_path / "lab")
    yield request.node.lab
    request.node.lab.clear_away()


@pytest.fixture
def cluster(lab):
    """Brokers 1, 2 and 3, with 1 the controller. Broker N leads partition N-1 of `ftest`."""
    lab.up()
    lab.ctl("topic create ftest --assignment 1:2:3,2:3:1,3:1:2")
    return lab


@pytest.fixture(autouse=True)
def private_folders(monkeypatch, tmp_path):
    """No test touches the user's progress or history, and none leaves a throwaway lab behind."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.delenv("BROKERLAB_DIR", raising=False)
    yield
    assert not processes_under(scratch) and not list(scratch.glob("brokerlab*"))
