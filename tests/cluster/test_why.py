"""ctl why names the true cause of each scenario: the first event of its chain, and the rule."""

import os
import signal
import struct

import pytest
import raw
from harness import BIN, run, wait_for
from witness import ENDLESS_LAG, ENDLESS_SESSION, FTEST, PATIENT

BEHIND = "cut 1,3 2 --one-way; produce ftest x --partition 1 --acks 1 --to 2"
ZOMBIE = "isolate 2 --from peers,registry; settle"
STALE = f"topic create t --assignment 2:3; stop 3; produce t a b {PATIENT}; kill 2; start 3; settle"
REACH = "--set lab.reachability.check=true"

# Name: (options of up, what is done, subject, finding, kinds in its chain from the first, words).
SCENARIOS = {
    "a dead leader's session lasts": (
        ENDLESS_SESSION,
        "kill 2",
        "ftest-1",
        "stalled",
        "kill",
        "Its session ends in",
    ),
    "a dead follower stalls acks=all": (
        ENDLESS_SESSION,
        "kill 2",
        "ftest-0",
        "acks-all-waits",
        "kill",
        "waits for it",
    ),
    "a leader is killed": (
        "",
        "kill 2; settle",
        "ftest-1",
        "leader",
        "kill session-expired broker-left leader-elected",
        "zookeeper.session.timeout.ms",
    ),
    "all are killed in turn": (
        "--controller 3",
        "kill 1; settle; kill 2; settle; kill 3; settle",
        "ftest-0",
        "offline",
        "kill session-expired",
        "ctl start 3",
    ),
    "the first to die is back": (
        "--controller 3",
        "kill 1; settle; kill 2; settle; kill 3; settle; start 1; settle",
        "ftest-0",
        "offline",
        "kill session-expired start controller-elected partition-offline",
        "ctl elect unclean ftest-0",
    ),
    "two of three are killed": (
        "--controller 3",
        "kill 1 2; settle",
        "ftest-0",
        "leader",
        "kill session-expired leader-elected",
        "Broker 3 leads",
    ),
    "a clean stop": (
        "",
        "stop 2",
        "ftest-1",
        "leader",
        "stop shutdown-requested leader-elected",
        "controlled.shutdown.enable",
    ),
    "the controller is killed": (
        "",
        "kill 1; settle",
        "controller",
        "controller",
        "kill session-expired controller-elected",
        "creates /controller first",
    ),
    "a restart inside the session": (
        ENDLESS_SESSION,
        "kill 2; fails start 2 --now",
        "2",
        "down",
        "kill start start-refused",
        "NodeExists",
    ),
    "leadership does not return": (
        "",
        "restart 2; settle",
        "ftest-1",
        "leader",
        "stop leader-elected",
        "ctl elect preferred",
    ),
    "a preferred election": (
        "",
        "restart 2; settle; elect preferred",
        "ftest-1",
        "leader",
        "election-requested leader-elected",
        "auto.leader.rebalance.enable",
    ),
    "a paused controller": (
        "",
        "pause 1; settle",
        "1",
        "zombie",
        "pause session-expired controller-elected",
        "old controller epoch",
    ),
    "the only bootstrap broker": (
        "",
        "kill 2; settle",
        "2",
        "down",
        "kill",
        "knows only its address",
    ),
    "the half-broker": (
        "",
        "isolate 2 --inbound",
        "ftest-1",
        "still-leads",
        "isolate",
        "Nobody tests its port",
    ),
    "its followers were behind": (
        "",
        f"{BEHIND}; isolate 2 --inbound; settle",
        "ftest-1",
        "outside-isr",
        "cut isr-shrink-proposed isr-shrunk",
        "replica.lag.time.max.ms",
    ),
    "its partition is idle": (
        "",
        "isolate 2 --inbound; settle",
        "ftest-1",
        "still-in-isr",
        "isolate",
        "lacks no record",
    ),
    "idle, under the old rule": (
        "--set lab.history.drop.idle.followers=true",
        "isolate 2 --inbound; expect isr:ftest-1 == 2 within 20s",
        "ftest-1",
        "outside-isr",
        "isolate isr-shrunk",
        "lab.history.drop.idle.followers",
    ),
    "it is the controller": (
        f"--controller 2 {ENDLESS_LAG}",
        f"{BEHIND}; isolate 2 --inbound",
        "ftest-1",
        "still-in-isr",
        "cut",
        "Broker 2 cannot connect to its own port",
    ),
    "it is elected and never told": (
        "--controller 3",
        "isolate 2 --inbound; kill 1; settle",
        "ftest-0",
        "leader-not-told",
        "isolate kill leader-elected",
        "elects nobody else",
    ),
    "the reachability check": (
        REACH,
        "isolate 2 --inbound; expect leader:ftest-1 == 3 within 20s",
        "ftest-1",
        "leader",
        "isolate reachability-reported leader-elected",
        "lab.reachability.check",
    ),
    "a zombie": (
        "",
        ZOMBIE,
        "ftest-1",
        "zombie",
        "isolate session-expired leader-elected",
        "acks=1",
    ),
    "a zombie's writes": (
        "",
        f"{ZOMBIE}; produce ftest x --partition 1 --acks 1 --to 2; heal; settle",
        "ftest-1",
        "lost",
        "isolate leader-elected log-truncated",
        "Write with acks=all",
    ),
    "cut from its peers": (
        ENDLESS_LAG,
        "isolate 2 --from peers",
        "ftest-1",
        "still-in-isr",
        "isolate",
        "Only the controller may change an ISR",
    ),
    "a slow follower": (
        "",
        "slow 3 1h; produce ftest a --partition 0 --acks 1; expect isr:ftest-0 lacks 3 within 20s",
        "ftest-0",
        "outside-isr",
        "slow isr-shrunk",
        "has a fault: slow network",
    ),
    "an outage": ("", "outage; kill 2", "ftest-1", "outage", "outage", "nobody is elected"),
    "below the minimum": (
        "",
        "config topic ftest min.insync.replicas=2; stop 2 3",
        "ftest-0",
        "acks-all-refused",
        "stop replica-offline",
        "min.insync.replicas is 2",
    ),
    "a stale replica is up": (
        "",
        STALE,
        "t-0",
        "offline",
        "kill session-expired partition-offline",
        "ctl start 2",
    ),
    "an unclean election": (
        "",
        f"{STALE}; elect unclean t-0; start 2; settle",
        "t-0",
        "lost",
        "stop replica-offline kill election-requested leader-elected log-truncated",
        "was not in the ISR when it was elected",
    ),
    "a wiped last member": (
        "",
        f"{STALE}; wipe 2; start 2; settle",
        "t-0",
        "lost",
        "kill partition-offline wipe start leader-elected",
        "but not what is on their disks",
    ),
    "a power cut": (
        "",
        f"topic create t --assignment 2:3; produce t a {PATIENT}; powercut 2 3; start 2 3; settle",
        "t-0",
        "lost",
        "powercut became-leader",
        "flush.messages",
    ),
    "a full disk": (
        "",
        "disk 2 full; fails produce ftest x --partition 1 --to 2; settle",
        "ftest-1",
        "leader",
        "disk broker-halted session-expired leader-elected",
        "KAFKA_STORAGE_ERROR",
    ),
    "a lost reply": (
        "",
        f"trap 2 Produce hangup --after; produce ftest x --partition 1 {PATIENT}",
        "ftest-1",
        "duplicated",
        "trap trap-sprung",
        "idempotence",
    ),
    "a trap kills": (
        "",
        "trap 2 Produce kill; fails produce ftest x --partition 1 --to 2; settle",
        "2",
        "down",
        "trap trap-sprung",
        "The trap springs",
    ),
    "a new address": (
        "",
        "stop 2; start 2 --port auto",
        "2",
        "registered",
        "start broker-registered",
        "registers at 127.0.0.1",
    ),
    "another's log folder": (
        "",
        "stop 2 3; swap 2 3; fails start 2",
        "2",
        "down",
        "stop swap start start-refused",
        "InconsistentBrokerId",
    ),
    "a replacement is copying": (
        "",
        "produce ftest --count 9; start 4; cut 4 1 --one-way; reassign ftest-0 1,2,4",
        "ftest-0",
        "outside-isr",
        "cut reassignment-requested reassignment-started",
        "Broker 4 cannot connect to broker 1",
    ),
    "a rack is lost": (
        "--racks a,b,b",
        "topic create t --assignment 2:3; kill rack:b; settle",
        "t-0",
        "offline",
        "kill session-expired",
        "All its replicas are in rack b",
    ),
    "a coordinator is killed": (
        "--set offsets.topic.num.partitions=1",
        f"consume ftest --group g {PATIENT}; kill coordinator:g; settle",
        "__consumer_offsets-0",
        "leader",
        "kill session-expired leader-elected",
        "leads __consumer_offsets-0",
    ),
    "a restart that does not wait": (
        "--set min.insync.replicas=2",
        "stop 2; produce ftest a --partition 0; cut 2 1 --one-way; start 2; stop 3",
        "ftest-0",
        "acks-all-refused",
        "stop replica-offline",
        "Its ISR has only broker 1",
    ),
    "a later election": (
        "",
        f"{ZOMBIE}; produce ftest x --partition 1 --acks 1 --to 2; heal; settle; stop 3; settle",
        "ftest-1",
        "lost",
        "isolate leader-elected became-leader log-truncated",
        "Broker 3 began to lead in leader epoch 1",
    ),
    "a slow leader": (
        "",
        "disk 1 slow --delay 10ms",
        "ftest-0",
        "slow-leader",
        "disk",
        "disk slow",
    ),
    "a move waits for a dead broker": (
        "",
        "stop 3; reassign ftest-0 2,3",
        "ftest-0",
        "moving",
        "stop replica-offline reassignment-requested reassignment-started",
        "waits for broker 3",
    ),
    "a deletion waits for a dead broker": (
        "",
        "stop 3; try topic delete ftest --timeout 1s",
        "ftest",
        "deleting",
        "stop deletion-requested topic-deleting",
        "ctl start 3",
    ),
    "a write is above the high watermark": (
        ENDLESS_LAG,
        BEHIND,
        "ftest",
        "unreadable",
        "cut",
        "its high watermark is still 0",
    ),
    "a follower is not told of the epoch": (
        "--controller 1",
        "load start ftest; cut 1 2 --one-way; kill 3; expect isr:ftest-0 == 1 within 60s",
        "ftest-0",
        "outside-isr",
        "cut isr-shrink-proposed",
        "Broker 2 has not taken its role in leader epoch 1",
    ),
    "two die, and the controller with them": (
        "--controller 1",
        "kill 3 1; settle",
        "ftest-2",
        "leader",
        "kill session-expired leader-elected",
        "Broker 3 was killed",
    ),
}


def finding(lab, subject, about):
    findings = lab.json("why", subject)["findings"]
    return next((each for each in findings if each["about"] == about), None)


def kinds_in(found):
    return [step["event"]["kind"] for step in found["chain"]]


@pytest.mark.parametrize("name", SCENARIOS)
def test_why_names_the_cause(lab, name):
    options, story, subject, about, kinds, words = SCENARIOS[name]
    lab.up(options)
    lab.script("\n".join([FTEST, *story.split("; ")]))
    found = wait_for(lambda: finding(lab, subject, about), about)
    chain = iter(kinds_in(found))
    assert kinds_in(found)[:1] == kinds.split()[:1]
    assert all(kind in chain for kind in kinds.split()), kinds_in(found)
    assert words in str(found) and found["outside_cause"] is None
    assert words in " ".join(lab.ctl("why", subject).stdout.split())


@pytest.mark.parametrize(
    ("sent", "words"),
    [
        (signal.SIGKILL, "Broker 2 was killed from outside the lab"),
        (signal.SIGSTOP, "Broker 2 got SIGSTOP from outside the lab"),
        (signal.SIGTERM, "Broker 2 got SIGTERM or SIGINT from outside the lab"),
    ],
)
def test_a_real_signal_is_named_and_an_older_action_is_not_blamed(cluster, sent, words):
    for line in ("kill 2", "start 2", "settle", "elect preferred", "pause 2", "resume 2", "settle"):
        cluster.ctl(line)
    cluster.expect("leader:ftest-1 == 2")
    os.kill(cluster.broker(2)["pid"], sent)
    cluster.expect("leader:ftest-1 == 3 within 20s")
    cluster.ctl("settle")
    found = finding(cluster, "ftest-1", "leader")
    assert words in found["outside_cause"]
    assert all(step["event"]["actor"] != "ctl" for step in found["chain"])
    assert words in " ".join(cluster.ctl("why 2").stdout.split())


def test_the_heir_of_a_zombie_is_not_blamed_for_the_cut(cluster):
    cluster.script(ZOMBIE.replace("; ", "\n"))
    assert finding(cluster, "ftest-1", "still-leads") is None
    assert "still believes that it leads ftest-1" in finding(cluster, "2", "zombie")["text"]


def test_a_copy_in_a_new_producer_epoch_is_not_blamed_on_a_lack_of_idempotence(cluster):
    cluster.ctl("produce ftest x --partition 1 --idempotence on")
    stored = next(cluster.folder.glob("broker-2/data/ftest-1/*.log")).read_bytes()
    producer_id, epoch = struct.unpack_from(">qh", stored, 43)
    again = raw.batch(stored[61:], producer=(producer_id, epoch + 1, 0))
    assert raw.produce(cluster, 2, "ftest", 1, again) == (0, 1)
    found = finding(cluster, "ftest-1", "duplicated")
    assert "new producer epoch" in found["reason"]
    assert "enable.idempotence" not in found["remedy"]


def test_the_commands_of_a_remedy_lift_every_obstacle_at_once(cluster):
    cluster.script("pause 2\nsettle\nkill 3\ncut 3 1\nsettle")
    absent = [each for each in cluster.json("why ftest-0")["findings"] if each["commands"]]
    assert [each["commands"] for each in absent] == [["resume 2"], ["heal", "start 3"]]
    cluster.script("\n".join(absent[1]["commands"]))
    cluster.expect("isr:ftest-0 has 3 within 60s")


def test_a_topic_is_told_from_a_partition_and_a_broker(cluster):
    cluster.script("topic create ftest-0\ntopic create ftest-7\ntopic create 2")

    def first(subject):
        return cluster.json("why", subject)["findings"][0]["text"]

    assert first("ftest-0") == "Broker 1 leads ftest-0."
    assert first("topic:ftest-0").startswith("Topic ftest-0 has 1 partition.")
    assert first("ftest-7").startswith("Topic ftest-7 has")
    assert first("2").startswith("Broker 2 is registered.")
    assert first("topic:2").startswith("Topic 2 has")


def test_a_topic_with_many_troubled_partitions_gets_a_short_answer(cluster):
    cluster.script("topic create wide --partitions 50 --replication-factor 3\nstop 2")
    findings = cluster.json("why wide")["findings"]
    assert [each["about"] for each in findings] == ["outside-isr"] * 8 + ["more"]
    assert "ctl why wide-8" in findings[-1]["remedy"]


def test_where_the_journals_end_why_says_so_and_blames_nobody(cluster):
    cluster.script("kill 2\nsettle")
    next(cluster.folder.rglob("ctl.jsonl")).unlink()
    found = finding(cluster, "ftest-1", "leader")
    assert kinds_in(found)[0] == "session-expired"
    assert "no longer in the journals" in found["outside_cause"]
    assert "from outside" not in cluster.ctl("why 2").stdout


def test_an_outside_clients_loss_and_its_readers_are_named(cluster):
    cluster.script("topic create t --assignment 2:3\nstop 3")
    cluster.kcat("-P", "-t", "t", "-X", "client.id=checkout", stdin="a\nb\n", via=2)
    cluster.kcat("-C", "-t", "t", "-e", "-X", "client.id=billing", via=2)
    cluster.script("kill 2\nstart 3\nsettle\nelect unclean t-0")
    lost, read = finding(cluster, "t", "lost"), finding(cluster, "t", "taken-back")
    assert "2 acknowledged records of the client checkout" in lost["text"] and lost["final"]
    assert "2 records that broker 2 had already sent to the client billing" in read["text"]
    assert "election-requested" in kinds_in(lost) and "election-requested" in kinds_in(read)


def test_a_lab_that_was_taken_down_is_not_said_to_be_stopped_from_outside(cluster):
    def answers():
        subjects = ("ftest", "ftest-1", "all")
        return [each for subject in subjects for each in cluster.json("why", subject)["findings"]]

    cluster.script("produce ftest --count 3\npause 3")
    cluster.ctl("down")
    assert not any(each["outside_cause"] for each in answers())
    found = finding(cluster, "2", "down")
    assert "lab-down" in kinds_in(found) and found["commands"] == ["up"]
    cluster.ctl("up")
    cluster.ctl("stop 1")
    assert not any(each["outside_cause"] for each in answers())


def test_swapped_folders_are_swapped_back_before_the_start(cluster):
    cluster.script("stop 2 3\nswap 2 3")
    found = finding(cluster, "ftest-0", "outside-isr")
    assert "swap" in kinds_in(found) and "has the log folder of broker 3" in found["reason"]
    assert found["commands"] == ["swap 2 3", "start 2"]
    cluster.script("\n".join(found["commands"]))
    cluster.expect("isr:ftest-0 has 2 within 60s")


def test_a_kill_from_outside_stays_the_cause_after_the_broker_restarts(cluster):
    os.kill(cluster.broker(2)["pid"], signal.SIGKILL)
    cluster.expect("leader:ftest-1 == 3 within 20s")
    for line in ("settle", "start 2", "stop 2", "start 2"):
        cluster.ctl(line)
        told = finding(cluster, "ftest-1", "leader")["outside_cause"]
        assert told == "Broker 2 was killed from outside the lab, or crashed."


def test_a_broker_and_a_group_may_be_named_as_events_name_them(cluster):
    cluster.ctl(f"consume ftest --group billing {PATIENT}")
    assert cluster.json("why broker-2")["subject"] == "2"
    assert cluster.json("why billing")["subject"] == "group:billing"


def test_a_slip_gets_a_suggestion(cluster):
    assert "Did you mean 'ftest'?" in cluster.refused("why ftset-0")
    assert "Did you mean 'ftest'?" in cluster.refused("why ftset")
    assert "not a topic, a partition, a broker" in cluster.refused("why a/b", status=2)
    assert "no broker 9" in cluster.refused("why 9")


def test_a_second_cut_that_would_keep_a_silent_replica_out_is_named(tmp_path):
    (tmp_path / "story.lab").write_text(
        "up\ntopic create t --assignment 3:1:2\nisolate 2 --inbound\n"
        "isolate 2 --from registry\nsettle\nwhy t-0\n"
    )
    printed = run([BIN / "ctl", "run", "--sim", tmp_path / "story.lab"]).stdout
    answer = " ".join(printed.partition("Broker 2 is outside the ISR")[2].split())
    assert "isolated from the registry" in answer and "inbound" in answer
