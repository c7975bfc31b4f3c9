"""Each fault command does what it names and no more. What Kafka makes of it is tested elsewhere."""

import select
import socket
import struct
import time

import pytest

BROKERS = (1, 2, 3)
CLIENT = "client"
API_VERSIONS = struct.pack(">ihhih", 10, 18, 0, 1, -1)


def probe(opener, address):
    """Sends ApiVersions from the address that `opener` connects from."""
    host, port = address.split(":")
    source = "127.0.0.1" if opener == CLIENT else f"127.0.1.{opener}"
    link = socket.create_connection((host, int(port)), 20, (source, 0))
    link.sendall(API_VERSIONS)
    return link


def assert_only_these_are_cut(lab, cut):
    links = {
        (opener, broker["id"]): probe(opener, broker["address"])
        for broker in lab.status()["brokers"]
        for opener in (*BROKERS, CLIENT)
    }
    assert all(link.recv(1) for ends, link in links.items() if ends not in cut)
    assert select.select([links[ends] for ends in cut], [], [], 0.2)[0] == []
    for link in links.values():
        link.close()


def both_ways(*pairs):
    return {*pairs, *((second, first) for first, second in pairs)}


PEERS_OF_2 = both_ways((1, 2), (3, 2))


@pytest.mark.parametrize(
    "line, cut, live, shown",
    [
        (
            "isolate 2",
            PEERS_OF_2 | {(CLIENT, 2)},
            "1,3",
            "isolated from peers, clients and the registry",
        ),
        ("isolate 2 --from peers", PEERS_OF_2, "1,2,3", "isolated from peers"),
        (
            "isolate 2 --from clients,registry",
            {(CLIENT, 2)},
            "1,3",
            "isolated from clients and the registry",
        ),
        (
            "isolate 2 --inbound",
            {(1, 2), (2, 2), (3, 2), (CLIENT, 2)},
            "1,2,3",
            "inbound connections dropped",
        ),
        ("isolate 2 --outbound", {(2, 1), (2, 3)}, "1,2,3", "outbound connections dropped"),
        ("cut 2 3", both_ways((2, 3)), "1,2,3", "cut from broker 3"),
        ("cut 2 3 --one-way", {(2, 3)}, "1,2,3", "cannot connect to broker 3"),
        ("split 2 1,3", PEERS_OF_2, "1,3", "cut from brokers 1 and 3"),
        ("split 2 1,3 --registry-with 2", PEERS_OF_2, "2", "cut from brokers 1 and 3"),
    ],
    ids=lambda value: value if " 2" in value else "",
)
def test_a_fault_cuts_the_links_that_it_names_until_healed(lab, line, cut, live, shown):
    lab.up()
    lab.ctl(line)
    assert lab.broker(2)["faults"][-1] == shown
    assert_only_these_are_cut(lab, cut)
    lab.expect(f"live == {live} within 5session")
    lab.expect(f"live == {live} for 1session")
    lab.ctl("heal")
    assert_only_these_are_cut(lab, set())
    lab.expect("live == 1,2,3 within 10session")
    assert lab.status()["warnings"] == []


def test_faults_combine_outlast_a_restart_and_heal_by_broker(lab):
    lab.up()
    for line in ("cut 1 3", "isolate 2 --inbound", "kill 2"):
        lab.ctl(line)
    assert "the controller cannot reach it" in lab.ctl("start 2").stderr
    inbound = {(opener, 2) for opener in (*BROKERS, CLIENT)}
    assert_only_these_are_cut(lab, inbound | both_ways((1, 3)))
    lab.ctl("heal 3")
    assert_only_these_are_cut(lab, inbound)


def test_a_broker_started_without_the_registry_joins_after_the_heal(lab):
    lab.up()
    lab.ctl("stop 3")
    lab.ctl("isolate 3 --from registry")
    assert "cannot reach the registry" in lab.ctl("start 3").stderr
    assert lab.get("live") == "1,2"
    lab.ctl("heal")
    lab.expect("live == 1,2,3 within 20session")


def test_no_session_ends_during_an_outage(lab):
    lab.up()
    lab.ctl("outage")
    lab.ctl("kill 3")
    lab.expect("live == 1,2,3 for 2session")
    assert "OUTAGE" in lab.ctl("status").stdout
    assert "ctl heal" in lab.refused("start 3")
    assert "still out" in lab.ctl("heal 1").stderr
    lab.ctl("heal")
    lab.ctl("settle")
    assert lab.get("live") == "1,2"


def test_slow_delays_a_brokers_replies(lab):
    lab.up()
    lab.ctl("slow 2 1h")
    lab.ctl("slow 2 300ms --rate 1MB/s")
    broker = lab.broker(2)
    assert broker["faults"] == ["slow network (300 ms delay, 1 MB/s)"]
    began = time.monotonic()
    with probe(CLIENT, broker["address"]) as link:
        assert link.recv(1)
    assert time.monotonic() - began >= 0.3


def test_a_trap_springs_once(lab):
    lab.up()
    lab.ctl("trap 2 apiversions hangup")
    broker = lab.broker(2)
    assert broker["faults"] == ["trap: hangup before its next ApiVersions"]
    with probe(CLIENT, broker["address"]) as link:
        assert link.recv(1) == b""
    with probe(CLIENT, broker["address"]) as link:
        assert link.recv(1)
    assert lab.broker(2)["faults"] == []


def test_a_full_disk_halts_its_broker_and_status_says_why(cluster):
    cluster.ctl("disk 2 full")
    cluster.ctl("produce ftest x --partition 1 --retries 0", status=None)
    cluster.expect("live == 1,3 within 10session")
    text = cluster.ctl("status").stdout
    assert "Broker 2: disk full" in text and "HALTED: Broker 2 halts" in text


def test_wipe_empties_only_a_stopped_broker(cluster):
    data = cluster.folder / "broker-3/data"
    assert "Broker 3 is running" in cluster.refused("wipe 3")
    assert (data / "ftest-0").exists()
    cluster.ctl("kill 3")
    cluster.ctl("wipe 3")
    assert list(data.iterdir()) == []


def test_powercut_loses_what_was_not_flushed(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create lazy --replication-factor 1")
    lab.ctl("topic create careful --replication-factor 1 --config flush.messages=1")
    lab.ctl("produce lazy x")
    lab.ctl("produce careful x")
    segment = lab.folder / "broker-1/data/lazy-0/00000000000000000000.log"
    size = segment.stat().st_size
    assert lab.json("powercut 1") == {"brokers": [1], "bytes_lost": size}
    lab.ctl("start 1")
    lab.ctl("settle")
    assert (lab.get("log-end:lazy-0"), lab.get("log-end:careful-0")) == ("0", "1")


def test_a_fault_that_makes_no_sense_is_refused_and_changes_nothing(lab):
    lab.up()
    on_a_stranger = ("isolate 1 9", "cut 1 9", "split 1 2,9", "slow 9 1s", "disk 9 full", "wipe 9")
    for line in (*on_a_stranger, "powercut 1 9", "trap 9 Produce kill", "heal 9"):
        assert "There is no broker 9" in lab.refused(line)
    assert "both sides" in lab.refused("cut 1 controller")
    assert "one side" in lab.refused("split 1 2,3 --registry-with 1,2")
    brokers = lab.status()["brokers"]
    assert [(broker["process"], broker["faults"]) for broker in brokers] == [("running", [])] * 3
