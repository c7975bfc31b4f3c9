"""The ZooKeeper port: its sessions, its limits, and what it leaves alone."""

import copy
import os
import signal
import socket
import sys
import threading
import time

import pytest
import zookeeper_wire as zk
from harness import Lab, free_port, play_text, process_state, wait_for
from kazoo.client import KazooClient
from test_privacy import connect, needs_root


@pytest.fixture
def address(lab):
    lab.up("--zookeeper-port auto")
    return lab.ctl("bootstrap --zookeeper").stdout.strip()


def kill_gateway(lab):
    pid = lab.json("bootstrap --zookeeper")["pid"]
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: process_state(pid) is None)


def session_events(lab):
    return [each for each in lab.events() if each["kind"] == "client-session"]


def refusals(lab):
    return " ".join(each["text"] for each in lab.events() if each["kind"] == "client-refused")


def holder(address, path, timeout_ms=30000):
    client = zk.Connection(address, timeout_ms)
    client.do(zk.create(path, mode=zk.EPHEMERAL))
    return client


def test_a_client_and_ctl_see_one_tree_with_true_stats(lab, address):
    client = zk.Connection(address)
    assert client.do(zk.read(zk.CHILDREN, "/brokers/ids")) == ["1", "2", "3"]
    before = time.time_ns() // 10**6
    client.do(zk.create("/a", None))
    assert client.do(zk.read(zk.GET, "/a", True))[0] is None
    lab.ctl("registry set /a hello")
    lab.ctl("registry create /a/b")
    data, stat = client.do(zk.read(zk.GET, "/a"))
    assert client.events == [(zk.DATA_CHANGED, "/a")]
    assert (data, stat.version, stat.cversion, stat.length, stat.children) == (b"hello", 1, 1, 5, 1)
    assert before <= stat.ctime <= stat.mtime <= time.time_ns() // 10**6
    shown = lab.json("registry get /a")
    assert (shown["czxid"], shown["pzxid"], shown["mtime_ms"]) == (
        stat.czxid,
        stat.pzxid,
        stat.mtime,
    )
    sessions = {each["owner"]: int(each["id"], 16) for each in lab.json("registry sessions")}
    assert client.do(zk.read(zk.EXISTS, "/brokers/ids/2")).owner == sessions["broker-2"]
    assert sessions[f"client@127.0.0.1:{client.socket.getsockname()[1]}"] == client.session


def test_why_names_the_client_that_deleted_a_brokers_znode(lab, address):
    lab.ctl("topic create t --assignment 2:3")
    zk.Connection(address).do(zk.with_number(zk.DELETE, "/brokers/ids/2"))
    lab.expect("leader:t-0 == 3 within 30s")
    assert "deletes /brokers/ids/2" in " ".join(lab.ctl("why t-0").stdout.split())


def test_a_session_and_its_watches_outlive_the_gateway(lab, address):
    client = holder(address, "/mine")
    for path in "/same", "/changed", "/gone", "/parent":
        client.do(zk.create(path))
    kill_gateway(lab)
    assert "ctl registry serve" in lab.refused("bootstrap --zookeeper")
    lab.ctl("topic create t")
    lab.ctl("produce t x")
    for line in "set /changed x", "delete /gone", "create /parent/child", "create /new":
        lab.ctl(f"registry {line}")
    assert lab.json("registry serve")["zookeeper"] == address
    again = zk.Connection(address, like=client)
    again.do(zk.set_watches(client.zxid, ["/same", "/changed", "/gone"], ["/new"], ["/parent"]))
    assert again.take_events() == [
        (zk.DATA_CHANGED, "/changed"),
        (zk.DELETED, "/gone"),
        (zk.CREATED, "/new"),
        (zk.CHILDREN_CHANGED, "/parent"),
    ]
    lab.ctl("registry set /same x")
    assert again.take_events() == [(zk.DATA_CHANGED, "/same")]
    assert again.do(zk.read(zk.EXISTS, "/mine")).owner == client.session
    assert lab.get("controller-epoch") == "1"


def test_only_the_password_takes_up_a_session(address):
    client = holder(address, "/mine")
    stranger = copy.copy(client)
    for stranger.session, stranger.password in (client.session, bytes(16)), (1, client.password):
        assert zk.Connection(address, like=stranger).timeout_ms == 0
    again = zk.Connection(address, like=client)
    assert again.session == client.session
    with pytest.raises(ConnectionError):
        client.do((zk.PING, b""))
    stranger.zxid = again.zxid + 1000
    with pytest.raises(ConnectionError):
        zk.Connection(address, like=stranger)


def test_a_session_expires_on_the_labs_clock_and_a_step_spares_those_that_are_heard(lab, address):
    lab.ctl("freeze")
    dead, alive = holder(address, "/dead", 4000), holder(address, "/alive", 20000)
    dead.drop()
    wait_for(lambda: session_events(lab)[-1]["facts"]["change"] == "disconnected")
    lab.ctl("step 3900ms")
    assert lab.get("exists:/dead") == "yes"
    lab.ctl("step 200ms")
    assert lab.get("exists:/dead") == "no"
    cause, expiry = session_events(lab)[-2:]
    assert (expiry["facts"]["change"], expiry["cause"]) == ("expired", cause["id"])
    assert zk.Connection(address, like=dead).timeout_ms == 0
    lab.ctl("kill all")  # A step is then quick, and no ping falls into it.
    alive.do((zk.PING, b""))
    lab.ctl("step 100s")
    assert alive.ask(zk.read(zk.EXISTS, "/alive")).error == 0


def test_a_silent_client_is_disconnected_when_its_session_expires(lab, address):
    client = holder(address, "/mine", 1000)
    lab.ctl("kill all")  # Only the gateway is left to notice.
    with pytest.raises(ConnectionError):
        client.receive_frame()
    assert lab.get("exists:/mine") == "no"


def test_an_outage_ends_connections_and_no_session(lab, address):
    client = holder(address, "/mine", 5000)
    lab.ctl("outage")
    with pytest.raises(ConnectionError):
        client.receive_frame()
    with pytest.raises(ConnectionError):
        zk.Connection(address, like=client)
    assert "not currently serving" in zk.four_letters(address, b"srvr")
    lab.ctl("kill all")
    lab.ctl("freeze")
    lab.ctl("step 20s")
    lab.ctl("heal")
    assert zk.Connection(address, like=client).ask(zk.read(zk.EXISTS, "/mine")).error == 0


def test_four_letter_words(address):
    assert zk.four_letters(address, b"ruok\n") == "imok"
    lines = dict(line.split(": ") for line in zk.four_letters(address, b"srvr").splitlines())
    client = zk.Connection(address)
    assert lines["Mode"] == "standalone"
    assert int(lines["Node count"]) == 1 + client.do((zk.DESCENDANTS, zk.text("/")))
    assert "not in the whitelist" in zk.four_letters(address, b"dump")
    assert zk.four_letters(address, b"GET / HTTP/1.1\r\n\r\n") == ""


def test_what_it_lacks_or_cannot_read_gets_an_error_and_changes_nothing(lab, address):
    client = zk.Connection(address)
    for request, error in [
        (zk.create("/a", acls=zk.acl(31, "digest", "me:x")), zk.UNIMPLEMENTED),
        (zk.create("/a", mode=zk.WITH_TTL), zk.UNIMPLEMENTED),
        ((zk.SET_ACL, zk.text("/") + zk.acl() + zk.number(-1)), zk.UNIMPLEMENTED),
        (zk.with_number(zk.ADD_WATCH, "/", 0), zk.UNIMPLEMENTED),
        (zk.multi(zk.create("/a"), zk.read(zk.GET, "/a")), zk.UNIMPLEMENTED),
        ((zk.CREATE, zk.create("/a")[1][:-1]), zk.MARSHALLING_ERROR),
        (zk.create("/a\x1b"), zk.BAD_ARGUMENTS),
        (zk.create("/" + "a" * 1024), zk.BAD_ARGUMENTS),
    ]:
        assert client.ask(request).error == error
    assert lab.get("exists:/a") == "no"
    assert "no permissions" in refusals(lab)


def test_an_emptied_container_is_deleted_and_an_unused_one_is_kept(lab, address):
    client = zk.Connection(address, 60000)
    for path in "/used", "/unused":
        client.do(zk.create(path, mode=zk.CONTAINER, op=zk.CREATE_CONTAINER))
    client.do(zk.multi(zk.create("/used/a"), zk.with_number(zk.DELETE, "/used/a")))
    lab.ctl("kill all")
    lab.ctl("freeze")
    lab.ctl("step 61s")
    wait_for(lambda: lab.get("exists:/used") == "no")
    assert lab.get("exists:/unused") == "yes"


def test_frames_and_the_tree_have_limits_that_brokers_do_not_meet(lab, address):
    client = zk.Connection(address)
    for count in range(40):
        if client.ask(zk.create(f"/n{count}", bytes(1_000_000))).error == zk.BAD_ARGUMENTS:
            break
    assert count == 33 and "32 MiB" in refusals(lab)
    with pytest.raises(ConnectionError):
        client.do(zk.create("/big", bytes(2**20)))
    lab.ctl("topic create t")
    lab.ctl("registry delete /n0")
    assert zk.Connection(address).ask(zk.create("/n0", bytes(1_000_000))).error == 0


def test_a_loop_of_watches_meets_a_limit(lab, address):
    client = zk.Connection(address)
    client.do(zk.set_watches(0, missing=[f"/w{number}" for number in range(20000)]))
    assert client.ask(zk.read(zk.EXISTS, "/more", True)).error == zk.BAD_ARGUMENTS
    lab.ctl("registry create /w7")
    assert client.ask(zk.read(zk.EXISTS, "/more", True)).error == zk.NO_NODE
    assert "20000 watches" in refusals(lab)


def test_a_loop_of_sessions_leaves_room_for_brokers(lab, address):
    clients = [zk.Connection(address, 60000) for _ in range(200)]
    with pytest.raises(ConnectionError):
        zk.Connection(address)
    assert "200 sessions" in refusals(lab)
    lab.ctl("start 4")
    clients.pop().close()
    assert zk.Connection(address).timeout_ms == 30000


def test_a_loop_of_writes_starves_neither_the_brokers_nor_another_client(lab, address):
    lab.ctl("topic create t --assignment 2:3")
    hog = holder(address, "/hog")
    stopping, answered = threading.Event(), []

    def flood():
        while not stopping.is_set():
            for _ in range(500):
                hog.send(zk.set_data("/hog", b"x"))
            answered.extend(hog.receive(zk.SET).value.version for _ in range(500))

    thread = threading.Thread(target=flood)
    thread.start()
    try:
        wait_for(lambda: len(answered) >= 1000)
        holder(address, "/other")
        lab.ctl("kill 2")
        lab.expect("leader:t-0 == 3 within 30s")
    finally:
        stopping.set()
        thread.join()
    assert answered == list(range(1, len(answered) + 1))


@needs_root
def test_it_serves_only_the_owner_even_if_the_brokers_serve_everybody(lab):
    lab.up("--zookeeper-port auto --allow-other-users")
    address = lab.json("bootstrap --zookeeper")["zookeeper"]
    with pytest.raises(ConnectionError):
        zk.Connection(address, opened=connect(zk.endpoint(address)[1], 54321))
    assert "uid 54321" in (lab.folder / "gateway.log").read_text()


def test_the_lab_keeps_its_port_until_it_is_told_otherwise(lab, tmp_path):
    port = free_port()
    assert lab.json(f"up --ports auto --zookeeper-port {port}")["zookeeper"] == f"127.0.0.1:{port}"
    kill_gateway(lab)
    other = Lab(tmp_path / "other")
    try:
        assert "another lab" in other.refused(f"up --ports auto --zookeeper-port {port}")
    finally:
        other.clear_away()
    lab.ctl("down")
    with socket.create_server(("127.0.0.1", port)):
        assert f"Port {port} is taken" in lab.ctl("up").stderr
    assert zk.four_letters(lab.json("registry serve")["zookeeper"], b"ruok") == "imok"
    lab.ctl("registry serve none")
    lab.ctl("down")
    assert "zookeeper" not in lab.json("up")
    assert "no ZooKeeper port" in lab.refused("bootstrap --zookeeper")


def test_kraft_mode_and_the_simulator_have_no_such_port(lab, tmp_path):
    assert "no ZooKeeper" in lab.refused("up --mode kraft --zookeeper-port auto", status=2)
    assert (
        "has no port" in play_text(tmp_path, "up --zookeeper-port auto", "--sim", status=2).stderr
    )


def test_a_broker_finds_the_lab_by_its_port_even_without_the_gateway(lab, address, tmp_path):
    kill_gateway(lab)
    command = lab.by_hand(7, f"127.0.0.1:{free_port()}", tmp_path / "seven")
    port = zk.endpoint(address)[1]
    lab.spawn([*command, "--override", f"zookeeper.connect=localhost:{port}"])
    lab.expect("live == 1,2,3,7 within 30s")


def test_an_app_gets_the_address(lab):
    program = "import os, sys; assert sys.argv[1] == os.environ['BROKERLAB_ZOOKEEPER']"
    lab.script(
        f'up --zookeeper-port auto\napp start a -- {sys.executable} -c "{program}" {{zookeeper}}\n'
        "app wait a\n",
        "--allow-programs",
    )


@pytest.fixture
def kazoo(lab, address):
    """It makes a client with a chroot."""
    lab.ctl("registry create /class")
    clients = []

    def make():
        clients.append(KazooClient(address + "/class", timeout=30))
        clients[-1].start()
        return clients[-1]

    yield make
    for client in clients:
        client.stop()
        client.close()


def test_kazoos_lock_keeps_a_counter_right(lab, kazoo):
    def count(client):
        for _ in range(10):
            with client.Lock("/lock"):
                client.set("/count", b"%d" % (int(client.get("/count")[0]) + 1))

    lab.ctl("registry create /class/count 0")
    threads = [threading.Thread(target=count, args=[kazoo()]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (lab.get("data:/class/count"), lab.get("children:/class/lock")) == ("40", "0")


def test_kazoos_election_has_one_leader_at_a_time_through_an_outage(lab, kazoo):
    leaders, resigns = [], {name: threading.Event() for name in "ab"}

    def lead(name):
        leaders.append(name)
        resigns[name].wait()

    clients, threads = {name: kazoo() for name in resigns}, []
    for name, client in clients.items():
        election = client.Election("/election", name)
        threads.append(threading.Thread(target=election.run, args=[lead, name], daemon=True))
        threads[-1].start()
        wait_for(lambda name=name, election=election: name in election.contenders())
    lab.ctl("outage")
    wait_for(lambda: not any(client.connected for client in clients.values()))
    lab.ctl("heal")
    wait_for(lambda: all(client.connected for client in clients.values()))
    assert leaders == ["a"]
    resigns["a"].set()
    wait_for(lambda: leaders == ["a", "b"])
    resigns["b"].set()
    for thread in threads:
        thread.join()
