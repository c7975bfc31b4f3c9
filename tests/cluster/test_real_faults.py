"""Faults made by the kernel have the outcomes of injected ones.

Each test runs itself again in namespaces of its own, where it needs no root and can touch neither
the machine's firewall nor its mounts.
"""

from harness import Lab, wait_for
from namespaces import in_own_namespaces, system
from witness import (
    FTEST,
    HEALTHY,
    PATIENT,
    checked_audit,
    elections,
    last_event,
    leave_followers_behind,
    read_by_kcat,
    recover,
    told,
    told_all,
    write,
)

DROP_29092 = """table ip lab {
  chain input { type filter hook input priority 0; tcp dport 29092 drop; }
}
"""
with_nftables = in_own_namespaces("nft", DROP_29092)


@with_nftables
def test_a_firewall_rule_makes_a_half_broker(lab):
    lab.ctl("up --timing fast --ports classic")
    lab.ctl(FTEST)
    leave_followers_behind(lab)
    system("nft", DROP_29092)
    lab.ctl("heal")  # From here on only the kernel drops anything.
    wait_for(lambda: told(lab, "ftest", 1, via=1) == (2, [2]), "the ISR to shrink")
    assert "REQUEST_TIMED_OUT" in lab.refused("produce ftest 9 --partition 1 --timeout 1session")
    for index in (0, 2):
        lab.ctl(f"produce ftest --count 1 --partition {index} {PATIENT}")
    assert told_all(lab, via=3) == [HEALTHY[0], (2, [2]), HEALTHY[2]]
    assert (lab.get("live"), elections(lab)) == ("1,2,3", [])
    assert "Look for a real firewall rule" in lab.json("why ftest-1")["findings"][0]["remedy"]

    system("nft", "delete table ip lab")
    recover(lab, "ftest", 3)
    assert checked_audit(lab, "ftest")["lost"] == 0


@with_nftables
def test_a_firewall_rule_on_an_idle_topic_gives_the_picture_of_older_reports(lab):
    lab.ctl("up --timing fast --ports classic --set lab.history.drop.idle.followers=true")
    lab.ctl(FTEST)
    system("nft", DROP_29092)
    line = "partition 1, leader 2, replicas: 2,3,1, isrs: 2\n"
    wait_for(lambda: line in lab.kcat("-L", via=1).stdout, "the ISR to shrink")
    assert told_all(lab, via=1) == [HEALTHY[0], (2, [2]), HEALTHY[2]]


@with_nftables
def test_the_reachability_check_sees_a_firewall_rule(lab):
    lab.ctl("up --timing fast --ports classic --controller 2 --set lab.reachability.check=true")
    lab.ctl(FTEST)
    system("nft", DROP_29092)
    wait_for(lambda: told(lab, "ftest", 1, via=1) == (3, [3, 1]), "the hand-over")
    lab.ctl(f"produce ftest 1 --partition 1 --to 3 {PATIENT}")


@in_own_namespaces("mount", "-t", "tmpfs", "none", "/tmp")
def test_a_disk_that_is_really_full_halts_its_broker(lab):
    lab.up()
    lab.ctl("stop 2")
    data = lab.folder / "broker-2/data"
    system("mount", "-t", "tmpfs", "-o", "size=256k", "none", data)
    try:
        lab.ctl("start 2")
        lab.ctl("topic create t --assignment 2:3:1")
        write(lab, "1".ljust(300_000) + "\n", "t")
        assert told(lab, "t", 0) == (3, [3, 1])
        assert "No space left on device" in last_event(lab, "broker-halted")["text"]
        system(
            "mount", "-o", "remount,size=2m", "none", data
        )  # Not the old uid=, which is foreign.
        recover(lab)
        assert read_by_kcat(lab) == [1]
    finally:
        system("umount", "--lazy", data)


@in_own_namespaces("mount", "-t", "tmpfs", "none", "/mnt")
def test_doctor_tells_a_disk_that_is_nearly_full_from_one_that_is_small(lab):
    lab.folder.mkdir()
    for size, outcome, status in ("1m", "problem", 1), ("100m", "warning", 0):
        system("mount", "-t", "tmpfs", "-o", f"size={size}", "none", lab.folder)
        try:
            (found,) = [x for x in lab.json("doctor", status=status) if x["subject"] == "lab"]
            assert found["outcome"] == outcome and "Make room" in found["remedy"]
        finally:
            system("umount", "--lazy", lab.folder)


@in_own_namespaces("true")
def test_a_second_lab_leaves_the_port_of_a_dead_broker_alone(lab):
    classic = "127.0.0.1:19092,127.0.0.1:29092,127.0.0.1:39092\n"
    lab.ctl("up --timing fast")
    # The last to hold the ports is a broker that was started later.
    lab.ctl("restart 1")
    lab.ctl("kill 2 3")
    other = Lab(lab.folder.parent / "other")
    try:
        assert "Another lab has the classic ports" in other.ctl("doctor").stdout
        assert "Port 29092 is taken by another lab" in other.ctl("up --timing fast").stderr
        assert ":29092" not in other.ctl("bootstrap").stdout
        lab.ctl("start 2 3")
        assert lab.ctl("bootstrap").stdout == classic
        lab.ctl("down")
        other.ctl("down --purge")
        other.ctl("up --timing fast")
        assert other.ctl("bootstrap").stdout == classic
    finally:
        other.clear_away()
