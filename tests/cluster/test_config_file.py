"""`--config FILE`: a lab with the settings of a real cluster, and with nothing else of it."""

import json
import shutil

import pytest
from harness import BIN, ROOT, run
from web import Site

FILES = ROOT / "tests/cluster/server_properties"


def ctl(*words, **options):
    return run([BIN / "ctl", *words], **options)


def simulate(tmp_path, script, *words, **options):
    (tmp_path / "s.lab").write_text(script)
    return ctl("run", tmp_path / "s.lab", "--sim", *words, **options)


def by_key(result):
    return {row["key"]: row for row in result["config"]}


def simulated_up(tmp_path, words):
    lines = simulate(tmp_path, f"up {words}", "--json").stdout.splitlines()
    return next(json.loads(line)["result"] for line in lines if '"config":' in line)


def stored(lab, broker=1):
    lines = (lab.folder / f"broker-{broker}/server.properties").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines)


@pytest.mark.parametrize("name", ["confluent", "strimzi"])
def test_no_secret_host_or_folder_of_the_file_is_copied(lab, tmp_path, name):
    path = FILES / f"{name}.properties"
    shown = [lab.ctl("up --ports auto --config", path)]
    lab.ctl("topic create t")
    assert lab.get("config:t:min.insync.replicas") == "2"
    lab.ctl("record", tmp_path / "story.rec")
    lab.ctl("down")
    shown.append(lab.ctl("up --json --config", path))
    shown.append(simulate(tmp_path, f'lesson "Ours"\nup --config {path}\nproduction Take care.'))
    assert "min.insync.replicas=2" in shown[-1].stdout  # In the same steps for Kafka.
    shown.append(ctl("sim", "--runs", "1", "--config", path))
    texts = [each.stdout + each.stderr for each in shown]
    files = [each for each in tmp_path.rglob("*") if each.is_file()]
    texts += [each.read_bytes().decode("latin-1") for each in files]
    assert len(files) > 20 and not [text for text in texts if "private" in text.lower()]


def test_each_line_is_applied_translated_or_ignored(tmp_path):
    result = simulated_up(tmp_path, f"--config {FILES}/confluent.properties")
    assert (result["timing"], result["brokers"]) == ("kafka", [1, 2, 3, 4])
    rows = by_key(result)
    for key, outcome, note in [
        ("zookeeper.session.timeout.ms", "applied", "22500"),
        ("default.replication.factor", "applied", "4"),
        ("listeners", "translated", "SASL_PLAINTEXT, SASL_SSL and SSL"),
        ("log.dirs", "translated", "inside the lab"),
        ("broker.rack", "ignored", "--racks"),
        ("port", "ignored", "listeners replaced it"),
        ("num.io.threads", "ignored", "no effect"),
        ("confluent.license", "ignored", "does not have it"),
        ("ssl.keystore.key", "ignored", "no TLS"),
        ("unclean.leader.election.enabled", "ignored", "mean unclean.leader.election.enable?"),
    ]:
        assert rows[key]["result"] == outcome and note in rows[key]["note"], key
    twice = [row["settings"] for row in result["config"] if row["key"] == "num.partitions"]
    assert twice == [{"num.partitions": "12"}, {}]
    assert [row["line"] for row in result["config"] if row["key"] is None] == [17, 21, 22, 23, 30]


def test_the_command_line_wins_over_the_file(tmp_path):
    words = "--brokers 2 --timing fast --set min.insync.replicas=1 --set log.retention.hours=1"
    rows = by_key(simulated_up(tmp_path, f"--config {FILES}/confluent.properties {words}"))
    assert rows["default.replication.factor"]["settings"] == {"default.replication.factor": "2"}
    assert rows["offsets.topic.replication.factor"]["result"] == "translated"
    for key in "min.insync.replicas", "log.retention.ms", "replica.lag.time.max.ms":
        assert (rows[key]["result"], rows[key]["settings"]) == ("ignored", {})


@pytest.mark.parametrize("options", ["", "--mode zookeeper"])
def test_a_kraft_cluster_keeps_the_length_of_its_sessions(tmp_path, options):
    kraft = (FILES / "strimzi.properties").read_text() + "zookeeper.session.timeout.ms=30000\n"
    for more, seconds in [("", "9.0"), ("broker.session.timeout.ms=4000", "4.0")]:
        (tmp_path / "kraft.properties").write_text(kraft + more)
        shown = simulate(tmp_path, f"up --config kraft.properties {options}").stdout
        assert ("KRaft mode" in shown) == (not options)
        assert f"a session lasts {seconds} s" in shown and "As in ZooKeeper" not in shown


def test_a_lab_remembers_the_file_until_it_gets_another(lab, tmp_path):
    path = shutil.copy(FILES / "confluent.properties", tmp_path)
    lab.up("--brokers 1 --set num.partitions=2 --config", path)
    assert stored(lab)["replica.lag.time.max.ms"] == "1000"
    lab.ctl("down")
    (tmp_path / "confluent.properties").unlink()
    lab.ctl("up --timing kafka")
    lab.ctl("start 2")
    for broker in 1, 2:
        assert stored(lab, broker)["replica.lag.time.max.ms"] == "45000"
        assert stored(lab, broker)["log.retention.ms"] == "259200000"
    lab.ctl("down")
    lab.ctl("up --config", FILES / "msk.properties")
    assert "log.retention.ms" not in stored(lab, 2)
    assert stored(lab, 2)["replica.lag.time.max.ms"] == "30000"
    assert stored(lab, 2)["num.partitions"] == "2"


def test_a_script_finds_the_file_from_its_own_folder(tmp_path):
    shutil.copy(FILES / "msk.properties", tmp_path)
    script = """up --config msk.properties
        topic create t
        expect config:t:unclean.leader.election.enable == true
        down
        up --config other.properties
        expect config:t:unclean.leader.election.enable == false within 1session"""
    (tmp_path / "other.properties").write_text("num.partitions=2")
    simulate(tmp_path, script, cwd="/")


def test_a_bad_file_is_refused_without_its_values_and_makes_no_lab(lab, tmp_path):
    path = tmp_path / "server.properties"
    for text, message in [
        ("\nmin.insync.replicas=2\\\nssl.key.password=private", "line 2: min.insync.replicas must"),
        ("min.insync.replicas=${env:PRIVATE}", "placeholder"),
        ("num.partitions=2 # private", "A comment needs a line of its own"),
        ("ssl.key.password=private", "no setting of a Kafka broker"),
        ("request.timeout.ms=100\nbootstrap.servers=private:1", "client, because line 2 sets boot"),
        ("num.partitions=2\nreplica.lag.time.max.ms=400", "server.properties: line 2: replica.fe"),
        ("log.retention.hours=0", "server.properties: line 1: log.retention.ms"),
        ("", "no setting of a Kafka broker"),
        ("num.partitions=1\n" * 2001, "more than 2000"),
        ("#" * 2**21, "more than 1 MiB"),
    ]:
        path.write_text(text)
        refusal = lab.refused("up --ports auto --config", path, status=2)
        assert message in refusal and "private" not in refusal.lower()
    assert "--set KEY=VALUE" in lab.refused("up --config num.partitions=2", status=2)
    assert "There is no file" in lab.refused("up --config", tmp_path / "absent", status=2)
    assert "Is a directory" in lab.refused("up --config", tmp_path, status=2)
    assert "There is no lab" in lab.refused("status")
    path.write_text("min.insync.replicas=${env:PRIVATE}")
    simulate(tmp_path, "up --config server.properties --set min.insync.replicas=2")


def test_the_page_reads_no_file(lab):
    site = Site(lab)
    answer = site.command(f"up --ports auto --config {FILES}/msk.properties")
    site.close()
    assert "The page cannot use --config" in json.dumps(answer)


def test_sim_prints_a_script_that_needs_no_file(tmp_path):
    found = ctl(
        "sim",
        "--config",
        FILES / "msk.properties",
        "--brokers",
        "1",
        "--faults",
        "powercut",
        "--runs",
        "3",
    )
    assert "applied" in found.stderr and "--set min.insync.replicas=2" in found.stdout
    assert "--timing kafka" in found.stdout and "--config" not in found.stdout
    simulate(tmp_path, found.stdout)


def test_sim_gives_its_topic_the_files_replicas_or_says_that_it_does_not(tmp_path):
    path = tmp_path / "server.properties"
    path.write_text("num.partitions=6")
    found = ctl("sim", "--config", path, "--faults", "powercut", "--runs", "1")
    assert "topic create t --assignment 1\n" in found.stdout and "has 1 replica" in found.stderr
    path.write_text("num.partitions=6\ndefault.replication.factor=3")
    shown = ctl("sim", "--json", "--config", path, "--replication-factor", "2", "--runs", "1")
    assert [row["result"] for row in json.loads(shown.stdout)["config"]] == ["translated"] * 2


@pytest.mark.parametrize("option", ["--config isr.properties", "--set min.insync.replicas=3"])
def test_up_says_when_it_replaces_a_brokers_own_setting(tmp_path, option):
    (tmp_path / "isr.properties").write_text("min.insync.replicas=3")
    own = "--set min.insync.replicas=1 --set num.partitions=4"
    shown = simulate(tmp_path, f"up\nstop 2\nstart 2 {own}\ndown\nup\ndown\nup {option}")
    text = " ".join((shown.stdout + shown.stderr).split())
    assert text.count("had its own") == 1 and "Broker 2 had its own min.insync.replicas" in text
