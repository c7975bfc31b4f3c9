"""`ctl doctor` and `ctl labs`. Other tests' labs run meanwhile, so each looks only at its own."""

import json
import os
import re
import shutil
import socket

from harness import BIN, Lab, process_state, run, wait_for


def findings(lab, subject, status=0, before=":"):
    command = ["sh", "-c", f'{before}; exec "$@"', "sh", *lab.command("doctor --json")]
    return [x for x in json.loads(run(command, status=status).stdout) if x["subject"] == subject]


def listed(lab):
    return [(x["state"], x["brokers_running"]) for x in lab.json("labs") if x["current"]]


def test_labs_follows_a_lab_through_its_life(lab, tmp_path):
    assert listed(lab) == []
    lab.up()
    lab.ctl("kill 3")
    assert listed(lab) == [("up", 2)]
    assert re.search(
        rf"^\* +{re.escape(str(lab.folder))} +up +2 +0 min$", lab.ctl("labs").stdout, re.M
    )
    lab.ctl("down")
    assert listed(lab) == [("down", 0)]
    lab.ctl("down --purge")
    assert listed(lab) == [] and not list((tmp_path / "state/brokerlab/labs-v1").iterdir())


def test_a_lab_starts_even_if_it_cannot_be_remembered(lab, tmp_path):
    (tmp_path / "state").touch()
    lab.up()
    assert listed(lab) == [("up", 3)]


def test_a_place_that_cannot_be_read_hides_no_other_lab(lab, tmp_path):
    (tmp_path / "state").symlink_to("state")
    (tmp_path / "scratch/brokerlab-odd/lab.properties").mkdir(parents=True)
    lab.up()
    assert listed(lab) == [("up", 3)]
    assert [x["outcome"] for x in findings(lab, "programs")] == ["ok"]
    shutil.rmtree(tmp_path / "scratch/brokerlab-odd")


def test_doctor_finds_nothing_wrong_and_makes_nothing(lab, tmp_path):
    for subject in "programs", "limits":
        assert [x["outcome"] for x in findings(lab, subject)] == ["ok"]
    assert [path.name for path in tmp_path.rglob("*")] == ["scratch"]


def test_doctor_names_a_taken_port_and_its_remedy_works(lab):
    lab.up()
    port = int(lab.broker(2)["address"].split(":")[1])
    lab.ctl("down")
    with socket.create_server(("127.0.0.1", port)):
        (found,) = findings(lab, "ports")
        assert found["outcome"] == "warning" and f"on {port}." in found["finding"]
        lab.ctl(re.search("`ctl (up[^`]*)`", found["remedy"])[1])
    assert lab.get("live") == "1,2,3"


def test_doctor_names_a_low_limit_and_a_folder_that_cannot_hold_a_lab(lab, tmp_path):
    (found,) = findings(lab, "limits", status=1, before="ulimit -n 100")
    assert "100 open files" in found["finding"] and "ulimit -n" in found["remedy"]
    (tmp_path / "file").touch()
    (found,) = findings(Lab(tmp_path / "file/lab"), "lab", status=1)
    assert "Not a directory" in found["finding"] and "BROKERLAB_DIR" in found["remedy"]


def test_doctor_says_that_ctl_has_been_parted_from_brokerd(tmp_path):
    shutil.copy(BIN / "ctl", tmp_path)
    assert "problem  programs" in run([tmp_path / "ctl", "doctor"], status=1).stdout


def test_doctor_finds_brokers_whose_lab_was_deleted_under_them(lab):
    lab.up("--brokers 1")
    pid = lab.broker(1)["pid"]
    try:
        (lab.folder / "lab.properties").unlink()
        assert listed(lab) == [("deleted", 1)]
        (found,) = [x for x in findings(lab, "leftovers") if str(lab.folder) in x["finding"]]
        assert found["remedy"].endswith(f"kill -9 {pid}")
    finally:
        os.kill(pid, 9)
        wait_for(lambda: process_state(pid) is None, "the broker to end")
