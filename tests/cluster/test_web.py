"""Who may look at the page's server, and who may act. tests/page has the page itself."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness import run, wait_for
from web import Site


@pytest.fixture
def site(cluster):
    site = Site(cluster)
    yield site
    site.close()


def listening_addresses(port):
    rows = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return [
        row[1].split(":")[0] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"
    ]


def test_an_action_needs_the_token_our_host_and_our_origin(cluster, site):
    token = {"X-Brokerlab-Token": site.token}
    for headers in (
        {},
        {"X-Brokerlab-Token": site.token[:-1]},
        token | {"Origin": "http://elsewhere.example"},
        token | {"Origin": "null"},
        token | {"Host": f"elsewhere.example:{site.port}"},
    ):
        assert site.request("POST", "/command", headers, line="kill 2")[0] == 403
    assert site.request("GET", "/command", token, line="kill 2")[0] == 404
    assert site.request("GET", "/state", {"Host": "elsewhere.example"})[0] == 403
    assert site.token not in site.request("GET", "/")[1]
    assert listening_addresses(site.port) == ["0100007F"]
    assert cluster.broker(2)["process"] == "running"

    assert site.command("kill 2")["done"]
    assert cluster.broker(2)["process"] == "stopped"


def test_only_the_labs_own_actions_can_be_asked_for(cluster, site, tmp_path):
    for line in (
        f"record {tmp_path}/x",
        f"app start a -- touch {tmp_path}/x",
        "down --purge",
        f"run {tmp_path}/x.lab",
        f"course use {tmp_path}",
        f"up --config {tmp_path}/x",
        f"config broker 1 log.dirs={tmp_path}",
        f"kill 2 --lab {tmp_path}",
        "consume ftest --follow",
        "start 4 --set listeners=PLAINTEXT://0.0.0.0:1",
    ):
        assert not site.command(line)["done"], line
    assert cluster.get("live") == "1,2,3" and not (tmp_path / "x").exists()
    token = {"X-Brokerlab-Token": site.token}
    assert site.request("POST", "/lesson/start", token, name=tmp_path)[0] == 404


def test_a_viewer_gets_each_event_once_and_a_new_lab_afresh(cluster, site):
    first = wait_for(lambda: (state := site.state())["scene"] and state)
    cluster.ctl("stop 2")
    wanted = [event["id"] for event in cluster.events()]
    seen, state = [event["id"] for event in first["events"]], first
    while not set(seen) >= set(wanted):
        state = site.state(run=state["run"], after=state["version"])
        seen += [event["id"] for event in state["events"]]
    assert len(seen) == len(set(seen))

    cluster.ctl("down --purge")
    wait_for(lambda: site.state()["scene"] is None, "the lab to go")
    cluster.up("--brokers 1")
    again = wait_for(lambda: (state := site.state())["scene"] and state)
    assert again["run"] != first["run"] and not again["scene"]["partitions"]


def test_a_mystery_is_concealed_from_the_page_and_from_a_recording(lab, tmp_path):
    lab.ctl("course start mystery-timeouts --timing fast")
    site = Site(lab)
    state = wait_for(lambda: (state := site.state())["scene"] and state)
    assert "inbound" not in str(state)
    assert all(
        each["clients_reach"] and not each["cannot_reach"] for each in state["scene"]["brokers"]
    )
    for line in ("why orders-0", "heal"):
        assert "give the mystery away" in site.command(line)["text"]
    assert "give the mystery away" in lab.refused("record", tmp_path / "r.rec")


SHARED = """
import sys
from harness import Lab, run
from test_web import listening_addresses
from web import Site

run(["ip", "link", "set", "lo", "up"])
lab = Lab(sys.argv[1])
site = Site(lab, "--share").shared()
try:
    token = {"X-Brokerlab-Token": site.token}
    assert listening_addresses(site.port) == ["00000000"]
    assert site.request("GET", "/state", {"Host": "teacher.example"}, "127.0.0.9")[0] == 200
    assert site.request("POST", "/command", token, "127.0.0.9", line="heal")[0] == 403
    by_name = token | {"Host": "teacher.example"}
    assert site.request("POST", "/command", by_name, line="heal")[0] == 403
    assert site.request("POST", "/command", token, line="heal")[0] == 200
finally:
    site.close()
"""


def test_with_share_others_may_look_and_not_act_even_with_the_token(lab):
    unshare = ["unshare", "--user", "--map-root-user", "--net"]
    if subprocess.call([*unshare, "true"]) != 0:
        pytest.skip("This machine allows no network namespace")
    run([*unshare, sys.executable, "-c", SHARED, lab.folder], cwd=Path(__file__).parent)
