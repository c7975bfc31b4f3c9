"""The folders, ports and processes of a lab in KRaft mode."""

import socket

from harness import BIN, Lab, free_port, wait_for
from namespaces import in_own_namespaces


def settings_of(lab, node):
    lines = (lab.folder / f"broker-{node}/server.properties").read_text().splitlines()
    return dict(line.replace("\\", "").split("=", 1) for line in lines if "=" in line)


def controller(lab, node):
    return next(each for each in lab.status()["controllers"] if each["id"] == node)


def take_port_of(lab, node):
    port = int(settings_of(lab, node)["listeners"].rpartition(":")[2])
    return socket.create_server(("127.0.0.1", port))


def test_every_node_learns_of_a_controllers_port_that_was_taken_during_a_reboot(lab, monkeypatch):
    lab.up("--mode kraft")
    lab.ctl("topic create t --assignment 1:2:3")
    lab.ctl("produce t kept")
    lab.ctl("down")
    monkeypatch.setenv("BROKERLAB_BOOT_ID", "second")
    with take_port_of(lab, 102):
        assert "so controller 102 gets port" in lab.ctl("up").stderr
    voters = {settings_of(lab, node)["controller.quorum.voters"] for node in (1, 3, 101, 103)}
    assert len(voters) == 1 and f"102@{controller(lab, 102)['address']}" in voters.pop()
    assert "kept" in lab.ctl("consume t").stdout
    assert [x["kind"] for x in lab.events()].count("broker-joined") == 6  # None is told twice.


@in_own_namespaces("true")
def test_controllers_have_classic_ports_and_the_lab_keeps_them(lab):
    lab.ctl("up --mode kraft --brokers 1")
    ports = [controller(lab, node)["address"].rpartition(":")[2] for node in (101, 102, 103)]
    assert ports == ["19093", "29093", "39093"]
    lab.ctl("kill 102")
    other = Lab(lab.folder.parent / "other")
    try:
        other.up("--brokers 1")
        assert "taken by another lab" in other.refused("start 2 --port 29093")
    finally:
        other.clear_away()


def test_a_controller_cannot_move_while_other_nodes_run(lab):
    lab.up("--mode kraft --brokers 1")
    lab.ctl("kill 103")
    with take_port_of(lab, 103):
        assert "`ctl down` and `ctl up`" in lab.refused("start 103")
    lab.ctl("start 103")


def test_a_wiped_folder_is_formatted_with_a_new_directory_id(lab):
    lab.up("--mode kraft --brokers 1")
    meta = lab.folder / "broker-103/data/meta.properties"
    before = set(meta.read_text().splitlines())
    for line in "kill 103", "wipe 103", "start 103":
        lab.ctl(line)
    (changed,) = set(meta.read_text().splitlines()) - before
    assert changed.startswith("directory.id=")


def test_a_second_process_with_a_running_nodes_id_does_not_replace_it_in_the_status(lab, tmp_path):
    lab.up("--mode kraft --brokers 1 --controllers 1 --set broker.session.timeout.ms=30000")
    lab.ctl("topic create t --assignment 1")
    lab.ctl("freeze")
    lab.ctl("pause 1")  # So that it cannot post again.
    first = lab.broker(1)
    meta = (lab.folder / "broker-1/data/meta.properties").read_text()
    (tmp_path / "twin").mkdir()
    (tmp_path / "twin/meta.properties").write_text(meta)
    changes = f"log.dirs={tmp_path}/twin", f"listeners=PLAINTEXT://127.0.0.1:{free_port()}"
    settings = lab.folder / "broker-1/server.properties"
    lab.spawn([BIN / "brokerd", settings, *(f"--override={each}" for each in changes)])
    wait_for(lambda: any(x["kind"] == "registration-refused" for x in lab.events()), "the refusal")
    assert lab.broker(1) == first
    assert lab.status()["partitions"][0]["views"]


def test_a_lab_with_damaged_settings_is_refused_and_can_be_deleted(lab):
    lab.up("--mode kraft --brokers 1 --controllers 1")
    stored = lab.folder / "lab.properties"
    assert "brokerlab.format=2" in stored.read_text()
    stored.write_text(stored.read_text().replace("controllers=101", "controllers=many"))
    assert "lab.properties is damaged" in lab.refused("status")
    lab.ctl("down --purge")
    assert not lab.folder.exists()
