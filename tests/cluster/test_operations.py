"""Racks and rolling restarts."""

from witness import (
    FTEST,
    PATIENT,
    await_more_writes,
    checked_audit,
    numbers,
    read,
    refused_write,
    told_all,
    write,
)

SPREAD = "topic create t --partitions 12 --replication-factor 2"


def test_with_racks_every_partition_outlives_the_loss_of_one(lab):
    lab.up("--brokers 4 --racks a,a,b,b")
    lab.ctl(SPREAD)
    write(lab, numbers(1, 200), "t", "-X", "sticky.partitioning.linger.ms=0")
    lab.ctl("kill rack:b")
    lab.ctl("settle")
    assert all(leader in (1, 2) for leader, _ in told_all(lab, "t"))
    assert read(lab, "t") == list(range(1, 201))


def test_without_racks_the_same_loss_takes_partitions_offline(lab):
    lab.up("--brokers 4")
    lab.ctl(SPREAD)  # Twelve partitions use each ordered pair of brokers once.
    lab.ctl("kill 3 4")
    lab.ctl("settle")
    assert [leader for leader, _ in told_all(lab, "t")].count(-1) == 2


def test_a_rolling_restart_that_waits_for_full_isrs_fails_no_write(lab):
    lab.up()
    lab.ctl(f"{FTEST} --config min.insync.replicas=2")
    lab.ctl(f"load start ftest {PATIENT}")
    for broker in (1, 2, 3):
        lab.ctl(f"restart {broker}")
        lab.expect("under-replicated == 0 within 20lag")
        await_more_writes(lab, "ftest", 10)
    lab.ctl("load stop")
    audit = checked_audit(lab, "ftest")
    assert (audit["failed"], audit["lost"]) == (0, 0)
    assert min(len(e["facts"]["isr"]) for e in lab.events() if "isr" in e["facts"]) == 2


def test_a_rolling_restart_that_does_not_wait_falls_below_the_minimum_isr(lab):
    lab.up()
    lab.ctl("topic create t --assignment 1:2:3 --config min.insync.replicas=2")
    lab.ctl("stop 2")
    write(lab, numbers(1, 100), "t")
    lab.ctl("disk 2 slow --delay 1h --after 1B")  # It has much to copy.
    lab.ctl("start 2")
    lab.ctl("stop 3")
    lab.expect("isr:t-0@1 == 1 within 20s")
    assert "Not enough in-sync replicas" in refused_write(lab, "101\n", "t", via=1)
