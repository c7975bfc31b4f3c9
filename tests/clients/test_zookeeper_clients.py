"""ZooKeeper's own shell, Curator and real ZooKeeper as witnesses of the ZooKeeper port."""

import signal
import subprocess

import pytest
import zookeeper_sequences
from harness import BIN, run, wait_for

CLIENTS = BIN.parent / "clients"
KAFKA = CLIENTS / "kafka-3.9.1"


@pytest.fixture
def address(lab):
    return lab.json("up --ports auto --zookeeper-port auto")["zookeeper"]


def test_zookeeper_shell_follows_a_tutorial(lab, address):
    lines = """ls /brokers/ids
create /class
create -e -s /class/me- hello
get -w /class
set /class hi
stat /class
getAcl /class
ls -R /class
addWatch /class
deleteall /class
delete /controller
quit
"""
    result = run([KAFKA / "bin/zookeeper-shell.sh", address], lines, status=None)
    output = result.stdout + result.stderr
    for text in [
        "[1, 2, 3]",
        "Created /class/me-0000000000",
        "\nnull\n",
        "type:NodeDataChanged path:/class",
        "dataVersion = 1",
        "numChildren = 1",
        "'world,'anyone",
        "\n/class/me-0000000000\n",
        "Unimplemented",
    ]:
        assert text in output
    lab.expect("controller-epoch == 2 within 30s")
    assert lab.get("exists:/class") == "no"


def test_curators_leader_latch_passes_the_lead_on_after_a_pause_and_a_close(lab, address):
    def join(name, count):
        command = [
            "java",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"{CLIENTS}/curator:{CLIENTS}/curator/*",
        ]
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        child = lab.spawn([*command, "Latch", address, name], **options)
        wait_for(lambda: lab.get("children:/app/latch") == count, "its znode", 90)
        return child

    first, second = join("first", "1"), join("second", "2")
    assert first.stdout.readline() == "leads\n"
    first.send_signal(signal.SIGSTOP)
    assert second.stdout.readline() == "leads\n"
    first.send_signal(signal.SIGCONT)
    assert first.stdout.readline() == "follows\n"
    lab.expect("children:/app/latch == 2 within 60s")
    second.stdin.close()
    assert first.stdout.readline() == "leads\n"


def test_random_sequences_get_zookeepers_replies(address):
    with zookeeper_sequences.real_zookeeper(KAFKA) as real:
        counts, differences = zookeeper_sequences.compare(address, real, range(200))
    assert not differences, "\n".join(differences)
    assert counts["notifications"] > 200 and counts["errors"] > 200
