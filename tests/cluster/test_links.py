"""Faults on the connections that brokers and clients really have open."""

import contextlib
import select
import socket
import time
from pathlib import Path

import raw
from harness import wait_for
from test_fault_commands import API_VERSIONS, BROKERS, CLIENT, PEERS_OF_2, both_ways, probe
from witness import ENDLESS_LAG, ENDLESS_SESSION, FTEST, read_by_kcat, write

DELETE_TOPICS, NOT_CONTROLLER = 20, (41).to_bytes(2, "big")
# Each broker follows both others, so every link carries fetches: (follower, leader).
CUTS = {
    "isolate 2": PEERS_OF_2,
    "isolate 2 --from peers": PEERS_OF_2,
    "isolate 2 --from clients,registry": set(),
    "isolate 2 --inbound": {(1, 2), (3, 2)},
    "isolate 2 --outbound": {(2, 1), (2, 3)},
    "cut 2 3": both_ways((2, 3)),
    "cut 2 3 --one-way": {(2, 3)},
    "split 1 2,3": both_ways((1, 2), (1, 3)),
    "outage": set(),
    "cut 1 3 --one-way; isolate 2 --outbound": {(1, 3), (2, 1), (2, 3)},
}


def lagging(lab):
    """The links over which a follower has yet to copy something."""
    behind = set()
    for partition in lab.status()["partitions"]:
        ends = {view["broker"]: view["log_end"] for view in partition["views"]}
        leader = partition["leader"]
        behind |= {(broker, leader) for broker in ends if ends[broker] < ends[leader]}
    return behind


def is_silent(link):
    return select.select([link], [], [], 0.2)[0] == []


def test_replication_stops_on_exactly_the_links_that_a_fault_names(lab):
    lab.up(ENDLESS_SESSION, ENDLESS_LAG)
    lab.ctl(FTEST)
    for turn, (lines, cut) in enumerate(CUTS.items(), start=1):
        for line in lines.split(";"):
            lab.ctl(line)
        # Broker 2 cannot be given a record to pass on while clients cannot reach it.
        leaders = [each for each in BROKERS if lab.get(f"serving:ftest-{each - 1}") == "yes"]
        for leader in leaders:
            end = int(lab.get(f"log-end:ftest-{leader - 1}"))
            lab.ctl(f"produce ftest {turn} --partition {leader - 1} --acks 1 --to {leader}")
            lab.expect(f"log-end:ftest-{leader - 1} above {end} within 20s")
        expected = {link for link in cut if link[1] in leaders}
        wait_for(lambda expected=expected: lagging(lab) <= expected, f"open links under {lines}")
        lab.expect("under-replicated == 0 for 100ms")  # Two more fetches would have come by now.
        assert lagging(lab) == expected, lines
        lab.ctl("heal")
        wait_for(lambda: not lagging(lab), f"the followers to catch up after {lines}")


def test_an_open_connection_stalls_during_a_cut_and_delivers_after_it(lab):
    lab.up("--brokers 1")
    with probe(CLIENT, lab.broker(1)["address"]) as link:
        assert link.recv(4096)
        lab.ctl("isolate 1 --inbound")
        link.sendall(API_VERSIONS)
        assert is_silent(link)
        lab.ctl("heal")
        assert link.recv(1)


def test_a_cut_hides_even_the_death_of_the_broker_behind_it(lab):
    lab.up(ENDLESS_SESSION, "--set controller.socket.timeout.ms=60000")
    lab.ctl("cut 1 2")
    lab.ctl("kill 2")
    lab.ctl("stop 3")  # News for broker 2, whose port would now refuse it.

    def noticed():
        return any(e["kind"] == "request-undelivered" and e["broker"] == 2 for e in lab.events())

    lab.expect("live == 1,2 for 300ms")
    assert not noticed()
    lab.ctl("heal")
    wait_for(noticed, "the controller to meet the closed port")


def test_a_cut_that_a_broker_is_restarted_under_still_stops_its_fetches(lab):
    lab.up()
    lab.ctl("topic create t --assignment 3:2")
    lab.ctl("cut 2 3 --one-way")
    lab.ctl("restart 2")
    write(lab, "1\n", "t")
    lab.expect("leader:t-0@2 == 3 within 20s")
    lab.expect("log-end:t-0@2 == 0 for 300ms")
    lab.ctl("heal")
    lab.expect("isr:t-0 has 2 within 20s")


def test_a_rate_limits_what_a_broker_sends(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    write(lab, f"{1:01000}\n" * 100, "t")
    lab.ctl("slow 1 --rate 200KB/s")
    began = time.monotonic()
    assert read_by_kcat(lab) == [1] * 100
    assert time.monotonic() - began >= 0.5


def sockets_of(lab, broker):
    descriptors = Path(f"/proc/{lab.broker(broker)['pid']}/fd").iterdir()
    return sum(path.is_socket() for path in descriptors)


def test_the_backlog_of_a_client_that_has_given_up_does_not_hold_its_connection(lab):
    lab.up(ENDLESS_LAG)
    lab.ctl("topic create t --assignment 2:3")
    lab.ctl("cut 3 2")
    before = sockets_of(lab, 2)
    stalls = raw.produce_request("t", 0, raw.batch(raw.record(b"1")), timeout_ms=200)
    with raw.connect(lab, 2) as connection:
        connection.sendall(stalls * 300)  # A minute of timeouts, one after another.
        lab.expect("log-end:t-0 above 0 within 20s")
    wait_for(lambda: sockets_of(lab, 2) <= before, "the broker to close its end")


def test_a_controller_without_the_registry_keeps_only_so_many_requests(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    lab.ctl("outage")
    delete = raw.request(DELETE_TOPICS, 1, raw.array(raw.string("t")) + bytes(4))
    host, port = lab.broker(1)["address"].split(":")
    with contextlib.ExitStack() as stack:
        links = [stack.enter_context(socket.create_connection((host, port))) for _ in range(270)]
        for link in links:
            link.sendall(delete)
        answered = select.select(links, [], [], 20)[0]
        assert answered and raw.receive(answered[0]).endswith(NOT_CONTROLLER)
