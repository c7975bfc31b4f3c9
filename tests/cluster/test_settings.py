"""Which values are refused, by every route, and what some settings do as they do on Kafka."""

import struct

import pytest
import raw
from harness import BIN, run, wait_for

TIMEOUT = "zookeeper.connection.timeout.ms"


def simulate(folder, script):
    (folder / "script.lab").write_text(script)
    run([BIN / "ctl", "run", folder / "script.lab", "--sim"])


def test_a_bad_value_is_refused_by_every_route(lab, tmp_path):
    assert "one of" in lab.refused("up --ports auto --set compression.type=zip", status=2)
    assert "at least 1" in lab.refused("up --ports auto --set log.retention.minutes=0")
    lab.up("--brokers 1 --set log.cleaner.max.compaction.lag.ms=1000")
    lab.ctl("topic create t --config min.insync.replicas=+1 --config retention.bytes=-2")
    for line, complaint in {
        "topic create u --config segment.jitter.ms=-1": "from 0 to",
        "topic create u --config min.compaction.lag.ms=1001": "max.compaction.lag.ms (1000)",
        "config topic t message.timestamp.type=createtime": "capitals",
        "config topic t min.compaction.lag.ms=1001": "max.compaction.lag.ms (1000)",
        "config topic t remote.storage.enable=true": "remote.log.storage.system.enable",
        "config broker 1 log.preallocate=maybe": "true or false",
        "config broker 1 num.io.threads=17": "from 4 to 16",
        "config broker 1 queued.max.requests=9": "read only at start",
        "config broker all log.retention.ms=0": "at least 1",
        "config broker all ssl.protocol=TLSv1.3": "Name one broker",
    }.items():
        assert complaint in lab.refused(line), line
    lab.ctl("config topic t min.compaction.lag.ms=1001 max.compaction.lag.ms=1001")
    assert "max.compaction" in lab.refused("config topic t --delete max.compaction.lag.ms")
    assert lab.get("config:t:min.insync.replicas") == "1"

    edits = raw.array(raw.string("compression.lz4.level") + raw.string("18"))
    alter_configs = raw.request(33, 0, raw.array(b"\2" + raw.string("t") + edits) + b"\0")
    assert struct.unpack_from(">h", raw.exchange(lab, 1, alter_configs), 8) == (40,)

    lab.ctl("stop 1")
    settings = lab.folder / "broker-1/server.properties"
    overridden = run([BIN / "brokerd", settings, "--override", "metrics.num.samples=0"], status=1)
    assert "metrics.num.samples must be" in overridden.stdout + overridden.stderr
    settings.write_text(settings.read_text() + "compression.type=zip\n")
    assert "compression.type must be" in lab.refused("start 1")


def test_an_idle_limit_of_minus_one_is_none(lab):
    lab.up("--brokers 1 --set connections.max.idle.ms=-1")
    with raw.connect(lab, 1) as connection:
        lab.ctl("topic create t")
        lab.ctl("settle")
        connection.sendall(raw.request(18, 0))
        assert raw.receive(connection)


def test_an_older_lab_with_values_that_are_now_refused_opens_whole(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create orders")
    lab.ctl("produce orders a b c")
    lab.ctl("down")
    (lab.folder / "settings-checked").unlink()
    old = ["compression.type=zip", "log.cleanup.policy=Delete", "log.cleaner.threads=0"]
    old += ["log.message.timestamp.type=logappendtime", "log.flush.scheduler.interval.ms=-1"]
    for path in [lab.folder / "lab.properties", *lab.folder.glob("broker-*/server.properties")]:
        prefix = "set." if path.name == "lab.properties" else ""
        path.write_text(path.read_text() + "".join(f"{prefix}{line}\n" for line in old))
    notes = lab.ctl("up --ports auto --timing fast").stderr
    assert all(notes.count(line.split("=")[0]) == 1 for line in old), notes
    lab.ctl("settle")
    assert lab.kcat("-C", "-t", "orders", "-e", "-q").stdout.split() == list("abc")
    assert lab.get("config:orders:message.timestamp.type") == "LogAppendTime"
    assert "Kafka refuses" not in lab.ctl("start 4").stderr


def test_a_lab_that_mapped_its_listener_to_tls_without_effect_opens(lab):
    lab.up("--brokers 1")
    lab.ctl("start 2 --set log.segment.bytes=33554432")  # What 1.0.0 set by itself.
    lab.ctl("down")
    (lab.folder / "settings-checked").write_text("1\n")
    settings = lab.folder / "broker-2/server.properties"
    settings.write_text(settings.read_text() + "listener.security.protocol.map=PLAINTEXT:SSL\n")
    assert "so it is removed" in lab.ctl("up").stderr
    assert "log.segment.bytes=33554432" in settings.read_text()


@pytest.mark.parametrize(
    ("settings", "config", "wait_before", "lost"),
    [
        ("", "flush.ms=0", "31s", 1),
        ("", "flush.ms=0", "25s", 0),
        ("--set log.flush.scheduler.interval.ms=1000", "flush.ms=0", "1s", 1),
        ("--set log.flush.scheduler.interval.ms=1000", "flush.ms=0", "31s", 0),
        ("--set log.flush.scheduler.interval.ms=1000", "flush.ms=60000", "31s", 1),
        ("--set log.flush.scheduler.interval.ms=1000", "retention.ms=-1", "31s", 0),
    ],
    ids=["alone", "the one check", "before the first", "checked", "not due", "by default"],
)
def test_flush_ms_counts_only_at_a_check(tmp_path, settings, config, wait_before, lost):
    script = f"""up --brokers 1 {settings}
        topic create t --config {config}
        wait {wait_before}
        produce t x
        wait 10s
        powercut 1
        start 1
        settle
        expect lost:t == {lost}"""
    simulate(tmp_path, script)


@pytest.mark.parametrize("fault", ["outage", "isolate 3 --from registry"])
def test_a_broker_that_starts_without_the_registry_exits(lab, fault):
    lab.up()
    assert "600" in next(x for x in lab.ctl("config broker 3").stdout.splitlines() if TIMEOUT in x)
    lab.ctl("stop 2 3")
    lab.ctl(fault)
    assert "Unless it can within" in lab.ctl(f"start 2 3 --set {TIMEOUT}=600000").stderr
    lab.ctl("kill 3")
    assert TIMEOUT in lab.ctl(f"start 3 --set {TIMEOUT}=300", status=None).stderr
    wait_for(lambda: lab.broker(3)["process"] != "running", "broker 3 to exit")
    assert f"has not answered in 300 ms ({TIMEOUT})" in " ".join(lab.ctl("status").stdout.split())
    why = " ".join(lab.ctl("why 3").stdout.split())
    assert TIMEOUT in why and "ctl heal, then ctl start 3" in why
    lab.ctl("heal")
    lab.expect("live == 1,2 within 20s")
    lab.ctl(f"start 3 --set {TIMEOUT}=600000")


def test_only_the_first_connection_has_a_limit_which_is_the_session_timeout(tmp_path):
    script = """up
        stop 2 3
        outage
        start 2
        wait 0.9session
        heal
        expect live == 1,2 within 1session
        outage
        start 3
        wait 1.1session
        heal
        expect live == 1,2 for 2session
        start 3"""
    simulate(tmp_path, script)


def test_a_lesson_takes_acks_minus_one_for_all():
    shown = run([BIN / "ctl", "run", "acks", "--sim", "--with", "acks=-1"]).stdout
    assert "the producer was never told that they were safe" in " ".join(shown.split())


def test_the_lab_reads_its_own_settings_as_a_broker_does(lab):
    assert "give the id to `ctl start`" in lab.refused("up --set node.id=1", status=2)
    assert "a session lasts 700 ms" in lab.up("--set zookeeper.session.timeout.ms=+700").stdout
