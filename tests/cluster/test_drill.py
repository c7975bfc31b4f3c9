"""ctl drill, on producers and consumers that are careful, hasty and idle."""

import sys
from xml.etree import ElementTree

import pytest
from harness import BIN, Lab, run
from starters import EXACT_CONSUMER, SAFE_CONSUMER, SAFE_PRODUCER, drill, starter

PRODUCER = """
import select, sys
from confluent_kafka import Producer

*settings, bootstrap, topic = sys.argv[1:]
settings += ["log_level=0", "topic.metadata.refresh.interval.ms=200", "socket.timeout.ms=3000"]
producer = Producer({"bootstrap.servers": bootstrap, **dict(x.split("=") for x in settings)})

def report(error, message):
    if error is None:
        print(message.value().decode(), flush=True)

values = open(0, "rb", buffering=0)
while True:
    producer.poll(0.005)
    if select.select([values], [], [], 0)[0]:
        if not (value := values.readline().strip()):
            break
        producer.produce(topic, value, on_delivery=report)
producer.flush()
"""


def producer(*settings):
    return ["--", sys.executable, "-c", PRODUCER, *settings]


def test_an_idempotent_producer_passes_with_no_duplicate():
    verdict = drill("--no-duplicates", *producer("enable.idempotence=true"), status=0)
    assert verdict["confirmed"] == verdict["given"] and verdict["duplicated"] == 0
    assert sum(spell["fault"] is not None for spell in verdict["spells"]) == 6


def test_acks_1_makes_progress_and_is_unsafe():
    verdict = drill("--seed", 2, "--only", "zombie,uncopied", *producer("acks=1"), status=1)
    assert (verdict["safety"], verdict["progress"]) == (False, True)
    assert verdict["lost"] > 0 and "acks=all" in verdict["reasons"][0]


@pytest.mark.parametrize("program", ["cat >/dev/null", "exit 3"])
def test_a_program_that_confirms_nothing_is_safe_and_fails(program):
    verdict = drill("--patience", "300ms", "--", "sh", "-c", program, status=1)
    assert (verdict["safety"], verdict["progress"]) == (True, False)


def test_a_program_that_only_echoes_has_lost_everything():
    verdict = drill("--only", "lost-reply", "--timing", "fast", "--", "sh", "-c", "cat", status=1)
    assert not verdict["safety"] and verdict["lost"] == verdict["given"]
    assert "No value has reached the log" in verdict["reasons"][0]


def test_a_missing_program_is_named():
    assert "Cannot run 'no-such'" in run([BIN / "ctl", "drill", "--", "no-such"], status=2).stderr


def faults_in(verdict):
    return {spell["name"] for spell in verdict["spells"] if spell["fault"]}


def cases_in(report):
    cases = ElementTree.parse(report).iter("testcase")
    return {case.get("name"): "".join(part.tag for part in case) for case in cases}


def test_the_starter_producer_loses_writes_and_the_report_says_so(tmp_path):
    report = tmp_path / "report.xml"
    verdict = drill("--only", "Uncopied", "--junit", report, *starter("producer"), status=1)
    assert verdict["lost"] > 0 and faults_in(verdict) == {"uncopied"}
    assert cases_in(report) == {"format": "", "safety": "failure", "progress": ""}
    assert "calm after uncopied" in ElementTree.parse(report).findtext(".//system-out")


def test_the_corrected_starter_producer_passes():
    words = starter("producer", SAFE_PRODUCER)
    assert drill("--only", "uncopied", "--no-duplicates", *words, status=0)["confirmed"] == 12


WRITE = "producer.produce(topic, line.strip(),"
PRINT = "message.value().decode()"
PRINTS_ITS_LINE = {PRINT: "line.strip()"}


@pytest.mark.parametrize(
    ("write", "told", "lost"),
    [
        ("topic, __import__('json').dumps({'id': line.strip()})", "wrapped in JSON", 0),
        ("topic, 'order ' + line", "with a prefix", 0),
        ("topic, key=line.strip()", "as the key of a record", 0),
        ("'orders', line", "to the topic 'orders'", 0),
        ("topic, line.encode().hex()", "finds none of its values", None),
    ],
)
def test_a_value_in_another_form_is_not_called_lost(write, told, lost):
    words = starter("producer", PRINTS_ITS_LINE | {WRITE: f"producer.produce({write},"})
    verdict = drill("--timing", "fast", *words, status=1)
    assert len(verdict["reasons"]) == 1 and told in verdict["reasons"][0]
    assert (verdict["format"], verdict["safety"], verdict["lost"]) == (False, None, lost)


def test_a_line_end_and_a_copy_in_another_form_do_no_harm():
    write = "producer.produce(topic, 'next: ' + line); producer.produce(topic, line,"
    words = starter("producer", SAFE_PRODUCER | {WRITE: write})
    assert drill("--only", "lost-reply", "--no-duplicates", *words, status=0)["confirmed"] == 12


@pytest.mark.parametrize("role", ["producer", "consumer"])
def test_a_program_that_prints_bytes_is_told_that(role):
    words = starter(role, {PRINT: "message.value()"})
    verdict = drill("--timing", "fast", "--only", "crash", *words, status=1)
    assert len(verdict["reasons"]) == 1 and "bytes that were not decoded" in verdict["reasons"][0]


def test_the_starter_consumer_skips_the_record_that_it_was_processing():
    verdict = drill("--only", "blocked", *starter("consumer"), status=1)
    assert (verdict["safety"], verdict["progress"], verdict["skipped"]) == (False, True, 1)
    assert "only after its record has been processed" in verdict["reasons"][0]


def test_the_corrected_starter_consumer_skips_nothing():
    verdict = drill("--only", "blocked", *starter("consumer", SAFE_CONSUMER), status=0)
    assert verdict["processed"] == verdict["given"] >= 16
    assert "commits less often" in verdict["untested"][0]


@pytest.mark.parametrize(("changes", "status"), [(SAFE_CONSUMER, 1), (EXACT_CONSUMER, 0)])
def test_only_a_consumer_that_keeps_its_own_notes_never_repeats(changes, status):
    words = starter("consumer", changes)
    verdict = drill("--only", "uncommitted", "--no-duplicates", *words, status=status)
    assert verdict["skipped"] == 0 and (verdict["repeated"] > 0) == (status == 1)
    assert verdict["untested"] == []


def test_a_consumer_with_a_new_group_at_each_start_repeats_everything():
    words = starter("consumer", {'id": group': 'id": __import__("uuid").uuid4().hex'})
    verdict = drill("--only", "restart", *words, status=1)
    assert verdict["repeated"] >= 8 and "Use the same group" in verdict["reasons"][0]


def test_a_consumer_that_ends_makes_no_progress(tmp_path):
    words = ["--junit", tmp_path / "r.xml", "--", "sh", "-c", "echo no library >&2; exit 3"]
    verdict = drill("--consumer", *words, status=1)
    assert (verdict["safety"], verdict["progress"], verdict["exit_status"]) == (True, False, 3)
    assert "no library" in ElementTree.parse(tmp_path / "r.xml").findtext(".//system-out")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--only", "crash,zombi", "--", "true"], "Did you mean 'zombie'?"),
        (["--consumer", "--only", "zombie", "--", "true"], "of a consumer has no fault 'zombie'"),
        (["--junit", "mine.py", "--", "python3", "./mine.py"], "would write its report over"),
        (["--consumer"], "--starter"),
    ],
)
def test_bad_usage_is_refused_at_once(tmp_path, words, message):
    (tmp_path / "mine.py").write_text("pass")
    assert message in run([BIN / "ctl", "drill", *words], status=2, cwd=tmp_path).stderr
    assert (tmp_path / "mine.py").read_text() == "pass"


@pytest.mark.parametrize(("in_sync", "status"), [(1, 1), (2, 0)])
def test_the_settings_of_a_real_cluster_can_make_a_safe_producer_unsafe(tmp_path, in_sync, status):
    config = tmp_path / "my server.properties"
    config.write_text(
        f"min.insync.replicas={in_sync}\nlog.cleanup.policy=compact\ncompression.type=lz4\n"
        "ssl.key.password=hunter2\n"
    )
    words = ["--config", config, "--only", "one-replica", *starter("producer", SAFE_PRODUCER)]
    verdict = drill(*words, status=status)
    assert (verdict["premature"] > 0) == (status == 1) and verdict["lost"] == 0
    assert "min.insync.replicas" in str(verdict["config"]) and "hunter2" not in str(verdict)
    if status == 1:
        assert "have min.insync.replicas=1" in verdict["reasons"][0]
        assert "Write with acks=all" not in verdict["reasons"][0]


def test_a_producer_that_prints_before_the_acknowledgement_is_told_that():
    changes = {f"print({PRINT}, flush=True)": "pass", WRITE: "print(line.strip()); " + WRITE}
    verdict = drill(
        "--only", "one-replica", *starter("producer", SAFE_PRODUCER | changes), status=1
    )
    assert "No broker had acknowledged" in verdict["reasons"][0]
    assert "acks=all" not in verdict["reasons"][0]


def test_a_consumer_that_commits_seldom_is_waited_for():
    words = starter("consumer", {'interval.ms": 1000': 'interval.ms": 10000'})
    assert drill("--only", "blocked", *words, status=1)["skipped"] == 1


def test_the_table_of_a_consumers_drill_says_what_its_topics_get(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    config = tmp_path / "server.properties"
    config.write_text(
        "offsets.topic.replication.factor=1\nnum.partitions=1\n"
        "offsets.topic.num.partitions=5\nmin.insync.replicas=3\nlog.retention.hours=168\n"
    )
    words = ["--config", config, "--only", "coordinator", *starter("consumer", SAFE_CONSUMER)]
    try:
        verdict = drill("--keep", *words, status=0)
        (kept,) = tmp_path.glob("brokerlab-*")
        replicas = Lab(kept).get("replicas:__consumer_offsets-0")
    finally:
        for folder in tmp_path.glob("brokerlab-*"):
            Lab(folder).clear_away()
    assert replicas in ("1", "2", "3")
    assert [row["result"] for row in verdict["config"]] == ["applied"] * 2 + ["translated"] * 3
