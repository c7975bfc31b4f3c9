"""A lab's ports serve its owner and root, and nobody else."""

import os
import platform
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import pytest
import raw
from harness import BIN, free_port, keeper_of, process_state, run, wait_for
from web import Site

STRANGER, STUDENT = 54321, 54322
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")

# Runs a command as under qemu-user: a seccomp filter refuses every netlink socket.
SOCKET_CALL = {"x86_64": 41, "aarch64": 198}.get(platform.machine())
WITHOUT_SOCK_DIAG = f"""
import ctypes, errno, os, socket, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 3, {SOCKET_CALL}), (0x20, 0, 0, 16),
         (0x15, 0, 1, socket.AF_NETLINK), (6, 0, 0, 0x50000 | errno.EPROTONOSUPPORT),
         (6, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == 0
assert prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


def socket_of(user, family=socket.AF_INET):
    """The kernel counts a socket as that of the user who opened it."""
    own = os.geteuid()
    os.seteuid(user)
    try:
        return socket.socket(family)
    finally:
        os.seteuid(own)


def port_of(lab, broker=1):
    return int(lab.broker(broker)["address"].rpartition(":")[2])


def connect(port, user, host="127.0.0.1"):
    connection = socket_of(user, socket.AF_INET6 if ":" in host else socket.AF_INET)
    connection.settimeout(30)
    connection.connect((host, port))
    return connection


def is_served(port, user, host="127.0.0.1"):
    with connect(port, user, host) as connection:
        connection.sendall(raw.request(raw.API_VERSIONS, 0))
        return raw.receive(connection) is not None


def http_status(port, user, request="GET / HTTP/1.1"):
    with connect(port, user) as connection:
        connection.sendall(f"{request}\r\nHost: localhost\r\n\r\n".encode())
        return int(connection.makefile().readline().split()[1])


def write_without_acks(port, user, value):
    """The connection, still open."""
    connection = connect(port, user)
    connection.sendall(raw.produce_request("t", 0, raw.batch(raw.record(value)), acks=0))
    return connection


def is_forgotten(port):
    """The kernel has only a stub of the closed socket on that port, with uid 0 and inode 0."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    states = [(row[3], row[7], row[9]) for row in rows if row[1] == f"0100007F:{port:04X}"]
    return ("05", "0", "0") in states


def close_until_forgotten(connection):
    port = connection.getsockname()[1]
    connection.close()
    wait_for(lambda: is_forgotten(port), "the kernel to forget whose socket it was")


def refusals(lab, broker=1):
    lines = lab.ctl(f"logs {broker}").stdout.splitlines()
    return [line for line in lines if "Refused a connection" in line]


def notes(lab):
    return list(lab.folder.glob("shm/peer-*"))


@pytest.fixture(params=["sock_diag", "proc"])
def one_broker(lab, request):
    """With a topic t. Its processes ask the kernel in one way or the other."""
    up = lab.command("up --brokers 1 --timing kafka --ports auto")
    if request.param == "proc":
        if SOCKET_CALL is None:
            pytest.skip("the number of socket(2) on this processor is not known")
        up = [sys.executable, "-c", WITHOUT_SOCK_DIAG, *up]
    run(up)
    lab.ctl("topic create t")
    return lab


@needs_root
def test_a_stranger_is_refused_and_named_once(one_broker):
    port = port_of(one_broker)
    assert not any(is_served(port, STRANGER) for _ in range(20))
    assert is_served(port, 0)
    (line,) = refusals(one_broker)
    assert f"uid {STRANGER}" in line and "ctl up --allow-other-users" in line


@needs_root
def test_the_log_names_only_so_many_strangers(lab):
    lab.up("--brokers 1")
    port = port_of(lab)
    assert not any(is_served(port, STRANGER + n) for n in range(30))
    assert len(refusals(lab)) == 8


def test_a_client_with_an_ipv6_socket_is_known_too(one_broker):
    if not Path("/proc/net/tcp6").exists():
        pytest.skip("this kernel has no IPv6")
    port = port_of(one_broker)
    assert is_served(port, os.geteuid(), "::ffff:127.0.0.1")
    assert os.geteuid() != 0 or not is_served(port, STRANGER, "::ffff:127.0.0.1")


@needs_root
def test_a_stranger_who_writes_and_closes_during_a_pause_is_refused(one_broker):
    port = port_of(one_broker)
    one_broker.ctl("pause 1")
    close_until_forgotten(write_without_acks(port, STRANGER, b"forged"))
    one_broker.ctl("resume 1")
    (line,) = wait_for(lambda: refusals(one_broker), "the refusal")
    assert "unknown" in line and "dropped" in line
    one_broker.ctl("produce t own")
    assert one_broker.ctl("consume t").stdout == "own\n"


def test_the_owner_who_writes_and_closes_during_a_pause_loses_nothing(one_broker):
    lab = one_broker
    port = port_of(lab)
    accepted = write_without_acks(port, os.geteuid(), b"before")
    lab.expect("log-end:t-0 is 1 within 20s")
    lab.ctl("pause 1")
    accepted.sendall(raw.produce_request("t", 0, raw.batch(raw.record(b"accepted")), acks=0))
    close_until_forgotten(accepted)
    waiting = write_without_acks(port, os.geteuid(), b"waiting")
    wait_for(lambda: notes(lab), "the keeper to see it")
    close_until_forgotten(waiting)
    lab.ctl("produce t direct --acks 0 --to 1")
    lab.ctl("resume 1")
    lab.expect("log-end:t-0 is 4 within 20s")
    assert sorted(lab.ctl("consume t").stdout.split()) == [
        "accepted",
        "before",
        "direct",
        "waiting",
    ]
    assert refusals(lab) == []
    wait_for(lambda: not notes(lab), "the notes to go")


def test_a_closed_peer_that_nobody_saw_is_unknown_and_not_root(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    port = port_of(lab)
    keeper = keeper_of(lab.folder)
    os.kill(keeper, signal.SIGKILL)
    wait_for(lambda: process_state(keeper) is None, "the keeper to end")
    lab.ctl("pause 1")
    close_until_forgotten(connect(port, os.geteuid()))  # It has sent nothing, so it is not logged.
    writer = write_without_acks(port, os.geteuid(), b"unseen")
    address = "{}:{}".format(*writer.getsockname())
    close_until_forgotten(writer)
    lab.ctl("resume 1")
    (line,) = wait_for(lambda: refusals(lab), "the refusal")
    assert f"{address}: its user is unknown" in line
    lab.expect("log-end:t-0 is 0 within 20s")


@needs_root
def test_allowing_other_users_is_remembered_until_it_is_taken_back(lab):
    lab.up("--brokers 1 --allow-other-users")
    lab.ctl("down")
    lab.ctl("up")
    lab.ctl("start 2")
    assert is_served(port_of(lab, 1), STRANGER) and is_served(port_of(lab, 2), STRANGER)
    lab.ctl("down")
    lab.refused("up --allow-other-users --refuse-other-users", status=2)
    lab.ctl("up --refuse-other-users")
    assert not is_served(port_of(lab), STRANGER)


@needs_root
def test_a_broker_started_by_hand_on_another_address_is_private(lab, tmp_path):
    lab.up("--brokers 1")
    port = free_port()
    brokerd = lab.by_hand(8, f"127.0.0.9:{port}", f"{tmp_path}/data")
    lab.spawn(brokerd)
    lab.expect("live == 1,8 within 20s")
    assert is_served(port, 0, "127.0.0.9") and not is_served(port, STRANGER, "127.0.0.9")


@needs_root
def test_a_students_lab_serves_the_student_and_root():
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.chown(home, STUDENT, STUDENT)
        for program in ("ctl", "brokerd"):
            shutil.copy(BIN / program, home)

        def ctl(*words):
            student = {"user": STUDENT, "group": STUDENT, "env": {"HOME": home}, "cwd": home}
            return run([f"{home}/ctl", *words], **student).stdout

        try:
            ctl("up", "--brokers", "1", "--ports", "auto")
            port = int(ctl("bootstrap").rpartition(":")[2])
            assert [is_served(port, user) for user in (STUDENT, 0, STRANGER)] == [True, True, False]
        finally:
            ctl("down", "--purge")


@needs_root
def test_the_page_lets_others_look_only_when_shared(lab):
    lab.up("--brokers 1")
    site = Site(lab)
    assert (http_status(site.port, 0), http_status(site.port, STRANGER)) == (200, 403)
    shared = Site(lab, "--share").shared()
    act = f"POST /command?line=status HTTP/1.1\r\nX-Brokerlab-Token: {shared.token}"
    assert http_status(shared.port, STRANGER) == 200
    assert [http_status(shared.port, user, act) for user in (0, STRANGER)] == [200, 403]


@needs_root
def test_metrics_and_replays_are_private(lab, tmp_path):
    def statuses(line, path):
        url = lab.spawn(lab.command(line)).stdout.readline()
        port = int(url.split(":")[2].partition("/")[0])
        return [http_status(port, user, f"GET {path} HTTP/1.1") for user in (0, STRANGER)]

    lab.up("--brokers 1")
    lab.ctl("record", tmp_path / "r.rec")
    assert statuses(f"replay {tmp_path}/r.rec", "/") == [200, 403]
    assert statuses("metrics --serve --port " + str(free_port()), "/metrics") == [200, 403]
    lab.ctl("down")
    lab.ctl("up --allow-other-users")
    assert statuses("metrics --serve --port " + str(free_port()), "/metrics") == [200, 200]


@needs_root
def test_a_controllers_port_refuses_other_users_too(lab):
    lab.up("--mode kraft --brokers 1 --controllers 1")
    port = int(lab.status()["controllers"][0]["address"].rpartition(":")[2])
    assert is_served(port, 0) and not is_served(port, STRANGER)
