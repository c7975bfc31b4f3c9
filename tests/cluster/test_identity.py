"""A broker is its id and its log folder, not its address."""

import shutil

import pytest
from harness import BIN, Lab, free_port, run
from witness import events_of, numbers, read, recover, told, write


def refusal_of_brokerd(lab, broker_id, log_dir):
    """What a brokerd that is started by hand says as it exits."""
    settings = lab.folder.parent / "server.properties"
    settings.write_text(
        f"broker.id={broker_id}\nlisteners=PLAINTEXT://127.0.0.1:{free_port()}\n"
        f"log.dirs={log_dir}\nzookeeper.connect={lab.folder}\n"
    )
    result = run([BIN / "brokerd", settings], status=1)
    return result.stdout + result.stderr


def test_the_same_id_on_a_new_port_rejoins_with_its_data(cluster):
    cluster.ctl("topic create only --assignment 2")
    write(cluster, numbers(1, 5), "only")
    write(cluster, numbers(1, 100))
    cluster.ctl("kill 2")
    port = free_port()
    cluster.ctl(f"start 2 --port {port}")
    recover(cluster, "ftest", 3)
    assert f"broker 2 at 127.0.0.1:{port}" in cluster.kcat("-L", via=1).stdout
    assert read(cluster, "only") == [1, 2, 3, 4, 5]

    cluster.ctl("elect preferred")  # Its followers must find it there as well.
    write(cluster, numbers(101, 110), "ftest", "-p", "1")
    assert told(cluster, "ftest", 1) == (2, [3, 1, 2])
    assert read(cluster) == list(range(1, 111))


def test_a_wiped_follower_copies_everything_again(lab):
    lab.up()
    lab.ctl("topic create t --assignment 2:3")
    write(lab, numbers(1, 1000), "t")
    lab.ctl("stop 3")
    lab.ctl("wipe 3")
    recover(lab)
    lab.ctl("stop 2")
    assert read(lab, "t") == list(range(1, 1001))
    assert told(lab, "t", 0) == (3, [3])


def test_a_second_process_with_a_live_id_exits_and_leaves_the_first_alone(cluster, tmp_path):
    first = cluster.broker(2)
    assert "NodeExists" in refusal_of_brokerd(cluster, 2, tmp_path / "second")
    assert ".lock" in refusal_of_brokerd(cluster, 2, first["log_dir"])
    write(cluster, "1\n", "ftest", "-p", "1")
    for field in ("pid", "address", "log_dir", "registered"):
        assert cluster.broker(2)[field] == first[field]
    assert events_of(cluster, "broker-left") == []


@pytest.mark.parametrize(
    "owner, named", [("broker", "InconsistentBrokerId"), ("cluster", "InconsistentClusterId")]
)
def test_the_log_folder_of_another_is_refused_and_left_as_it_was(lab, tmp_path, owner, named):
    lab.up()
    lab.ctl("stop 2 3")
    data = lab.folder / "broker-2/data"
    shutil.rmtree(data)
    if owner == "broker":
        shutil.copytree(lab.folder / "broker-3/data", data)
    else:
        other = Lab(tmp_path / "other")
        try:
            other.up("--brokers 2")
            other.ctl("down")
            shutil.copytree(other.folder / "broker-2/data", data)
        finally:
            other.clear_away()
    before = {path: path.read_bytes() for path in data.iterdir()}
    assert named in lab.refused("start 2")
    assert {path: path.read_bytes() for path in data.iterdir()} == before
    assert lab.get("live") == "1"


def test_swapped_log_folders_are_refused_and_whole(cluster):
    cluster.ctl("produce ftest --count 9")
    assert "is running" in cluster.refused("swap 2 3")
    cluster.ctl("stop 2 3")
    cluster.ctl("swap 2 3")
    assert "InconsistentBrokerId" in cluster.refused("start 2")
    cluster.ctl("swap 3 2")
    address = cluster.broker(2)["address"]
    cluster.ctl("start 2 --port auto")
    cluster.expect("isr:ftest-1 has 2 within 20s")
    assert cluster.broker(2)["address"] != address and cluster.get("lost:ftest") == "0"
