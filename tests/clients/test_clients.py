"""The Java, Go and JavaScript clients, unchanged."""

import pytest
from drivers import KAFKA_RELEASES, PROGRAMS, SECONDS_MAX, UP_IN, Driver
from harness import wait_for

CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]


def await_numbers(client, last):
    wanted = set(range(1, last + 1))
    wait_for(lambda: set(client.numbers()) >= wanted, f"records 1 to {last}", SECONDS_MAX)


def await_answer(client, line, result):
    """News of a change takes a moment to reach whichever broker the client asks."""
    wait_for(lambda: client.attempt(line) == f"ok {result}", f"{line}: {result}", SECONDS_MAX)


@pytest.mark.parametrize("mode", UP_IN)
@pytest.mark.parametrize("name", PROGRAMS)
def test_it_produces_and_consumes_through_a_leader_kill_and_a_coordinator_kill(lab, name, mode):
    lab.up(UP_IN[mode])
    client = Driver(lab, name)
    client.do("create t 3")
    client.do("produce t 1 30 none")
    client.do("join g t")
    await_numbers(client, 30)

    coordinator = lab.get("coordinator:g")
    leader = next(x for i in range(3) if (x := lab.get(f"leader:t-{i}")) != coordinator)
    lab.ctl(f"kill {leader}")
    client.do("produce t 31 60 none")
    await_numbers(client, 60)
    lab.ctl(f"start {leader}")
    lab.expect("under-replicated == 0 within 60s")

    lab.ctl("kill coordinator:g")
    client.do("produce t 61 90 none")
    await_numbers(client, 90)
    lab.expect(f"coordinator:g != {coordinator} within 60s")
    client.do("produce t 91 120 none")
    await_numbers(client, 120)
    lab.expect(f"lag:g == 0 within {SECONDS_MAX}s")
    client.do("leave g")

    # A new member starts where the old one stopped.
    client.read.clear()
    client.do("join g t")
    client.do("produce t 121 123 none")
    wait_for(lambda: len(client.read) >= 3, "the new member", SECONDS_MAX)
    assert sorted(client.numbers()) == [121, 122, 123]
    values = lab.kcat("-C", "-t", "t", "-e", "-q").stdout.split()
    assert set(values) == {f"value-{n}" for n in range(1, 124)}
    if name.startswith(("java", "franz")):  # These are idempotent by default.
        assert len(values) == 123


@pytest.mark.parametrize("mode", UP_IN)
@pytest.mark.parametrize("name", PROGRAMS)
def test_it_administers_topics_and_groups_and_compresses(lab, name, mode):
    lab.up(UP_IN[mode])
    client = Driver(lab, name)
    client.do("create t 2")
    assert client.attempt("create t 2").startswith("error")
    client.do("grow t 4")
    await_answer(client, "partitions t", 4)
    client.do("set t retention.ms 123456789")
    await_answer(client, "get t retention.ms", 123456789)
    assert lab.get("config:t:retention.ms") == "123456789"

    codecs = CODECS[:2] if name == "kafkajs" else CODECS  # It has only gzip built in.
    for index, codec in enumerate(codecs):
        client.do(f"produce t {index * 200 + 1} {index * 200 + 200} {codec}")
    total = 200 * len(codecs)
    client.do("join g t")
    client.do("join g t")
    await_answer(client, "members g", 2)
    await_numbers(client, total)
    assert len(lab.kcat("-C", "-t", "t", "-e", "-q").stdout.split()) == total
    await_answer(client, "committed g", total)
    assert client.attempt("delete-group g").startswith("error")
    client.do("leave g")
    lab.expect(f"members:g == 0 within {SECONDS_MAX}s")
    client.do("delete-group g")
    assert lab.get("members:g") == "none"
    client.do("delete t")
    wait_for(lambda: not any(x["topic"] == "t" for x in lab.status()["partitions"]), "the deletion")


@pytest.mark.parametrize(
    ("release", "mode"),
    [*((release, "zookeeper") for release in KAFKA_RELEASES), (KAFKA_RELEASES[-1], "kraft")],
)
def test_what_is_missing_fails_with_javas_own_error(lab, release, mode):
    lab.up(UP_IN[mode])
    lab.ctl("topic create ftest")
    client = Driver(lab, f"java-{release}")
    for feature in ("consumer-protocol", "acls", "quotas", "kraft"):
        answer = client.attempt(f"try {feature}")
        if feature == mode:
            assert answer.startswith("ok"), answer
            continue
        assert answer.startswith("error") and "Timeout" not in answer, answer
        assert "Unsupported" in answer or "not supported" in answer, answer
    for feature in ("sasl", "tls"):
        answer = client.attempt(f"try {feature}")
        assert answer.startswith("error") and "Timeout" not in answer, answer
