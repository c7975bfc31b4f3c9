"""ctl why in KRaft mode: the finding, the events in its chain, and what it tells the user to do."""

import json
import os
import re
import signal

import pytest
from harness import BIN, SANITIZED, run, wait_for

TOPIC = "topic create t --assignment 1:2:3 --config min.insync.replicas=2; produce t a b"
# Replicas leave the ISR in the order 1, 2, 3.
ALL_KILLED = "kill 1; settle; kill 2; settle; kill 3; settle"
TWO_STOPPED = "stop 1; settle; stop 2; settle; kill 3; settle"
NO_QUORUM = "kill 101 102; wait 1session"
LOST_METADATA = (
    "kill 103; topic create late --assignment 1:2; kill 101 102; wipe 102; start 102 103; "
    "wait 3session"
)

# Name: (options of up, what is done, subject, finding, kinds in its chain in order, words).
SCENARIOS = {
    "a dead leader is not fenced yet": (
        "",
        "kill 1",
        "t-0",
        "stalled",
        "kill",
        "Its session ends in .* until it is fenced.*broker.session.timeout.ms",
    ),
    "a dead leader is fenced": (
        "",
        "kill 1; settle",
        "t-0",
        "leader",
        "kill session-expired broker-fenced leader-elected",
        "Broker 2 leads",
    ),
    "a restart inside the session": (
        "",
        "kill 1; start 1 --now; wait 0.4session",
        "1",
        "registering",
        "kill start broker-starting registration-refused",
        "DUPLICATE_BROKER_REGISTRATION.*The session of its last process ends in",
    ),
    "a zombie": (
        "",
        "isolate 1 --from controllers; settle",
        "t-0",
        "zombie",
        "isolate session-expired broker-fenced leader-elected",
        "never fences itself.*ctl heal",
    ),
    "the active controller is killed": (
        "",
        "kill controller; settle",
        "controller",
        "controller",
        "kill pre-vote-started candidacy-started vote-granted controller-elected",
        "Controller 10[23] is the active controller",
    ),
    "a controller is down": ("", "kill 102", "102", "down", "kill", "Controller 102 is down"),
    "a standby is cut off": (
        "",
        "isolate 103; wait 1session",
        "103",
        "standby",
        "isolate",
        "Controller 103 cannot connect to controller 101",
    ),
    "an election delays a failover": (
        "",
        "kill 1 101; settle",
        "t-0",
        "leader",
        "kill kill controller-elected session-expired leader-elected",
        "fresh session",
    ),
    "the quorum is lost": (
        "",
        NO_QUORUM,
        "controller",
        "no-controller",
        "kill kill",
        "Only 1 of the 3 controllers runs.*ctl start 101",
    ),
    "no ISR can shrink": (
        "",
        f"{NO_QUORUM}; kill 3; wait 2session",
        "t-0",
        "acks-all-waits",
        "kill kill kill",
        "Only the controller may change an ISR.*ctl start 102, then ctl start 3",
    ),
    "two combined nodes are killed": (
        "--combined",
        "kill 1 2; wait 2session",
        "t-0",
        "stalled",
        "kill kill",
        "only a working controller can fence it",
    ),
    "a deaf voter": (
        "",
        "isolate 103 --inbound; kill 101; wait 3session",
        "t-0",
        "no-controller",
        "isolate kill",
        "Controller 103 can ask a majority for votes, but no majority can fetch from it",
    ),
    "an outage": ("", "outage; settle", "2", "fenced", "outage session-expired", "ctl heal"),
    "a decision waits for a majority": (
        "",
        "kill 102 103; fails topic create u --timeout 0.1session",
        "101",
        "uncommitted",
        "metadata-appended",
        "not known to be committed",
    ),
    "a partition waits for its ELR": (
        "",
        f"{TWO_STOPPED}; start 1; settle",
        "t-0",
        "offline",
        "stop kill partition-offline",
        r"\(ELR\): brokers 2 and 3.*ctl elect unclean t-0",
    ),
    "an eligible replica leads": (
        "",
        f"{TWO_STOPPED}; start 2; settle",
        "t-0",
        "leader",
        "partition-offline broker-unfenced leader-elected",
        "an eligible leader replica may lead",
    ),
    "a killed replica leaves the ELR": (
        "",
        f"{ALL_KILLED}; start 3; settle",
        "t-0",
        "offline",
        "partition-offline unclean-shutdown-detected elr-changed",
        r"\(ELR\): broker 2\..*broker 3, its last known leader.*ctl start 2",
    ),
    "the last known leader is wiped": (
        "",
        f"{ALL_KILLED}; wipe 3",
        "t-0",
        "offline",
        "partition-offline wipe",
        "Broker 3 has lost its log folder.*No election compares logs.*"
        "ctl start 2, then ctl settle, then ctl elect unclean t-0, then ctl start 3",
    ),
    "the last known leader loses everything": (
        "",
        f"{ALL_KILLED}; wipe 3; start 2; start 3; settle",
        "t-0",
        "lost",
        "kill wipe unclean-shutdown-detected leader-elected became-leader",
        "elected only because it had led last.*No setting prevents",
    ),
    "a broker exits for lost metadata": (
        "",
        LOST_METADATA,
        "1",
        "metadata-lost",
        "wipe vote-granted controller-elected broker-halted",
        "Controller 102 had lost its log folder before it voted",
    ),
    "a topic is forgotten": (
        "",
        LOST_METADATA,
        "late",
        "metadata-lost",
        "leader-elected wipe controller-elected",
        "Topic late was created and never deleted",
    ),
}


def finding_in(answer, about):
    return next((each for each in answer["findings"] if each["about"] == about), None)


@pytest.mark.parametrize("name", SCENARIOS)
def test_why_names_the_cause_in_the_words_of_kraft(tmp_path, name):
    options, story, subject, about, kinds, words = SCENARIOS[name]
    lines = [
        f"up --mode kraft {options}",
        *f"{TOPIC}; {story}".split("; "),
        f"why {subject} --json",
    ]
    script = tmp_path / "story.lab"
    script.write_text("\n".join(lines))
    printed = run([BIN / "ctl", "run", "--sim", script]).stdout
    answer, _ = json.JSONDecoder().raw_decode(printed[printed.index('{"subject"') :])
    found = finding_in(answer, about)
    assert found, answer
    chain = iter(step["event"]["kind"] for step in found["chain"])
    assert all(kind in chain for kind in kinds.split()), found["chain"]
    assert re.search(words, str(found)) and found["outside_cause"] is None, found
    assert not re.search("registry|znode|zookeeper|broker 10", str(answer), re.IGNORECASE)


@pytest.mark.parametrize("first", [1, 1001])
def test_why_is_true_complete_and_helpful_in_random_stories(first):
    runs = 2 if SANITIZED else 15
    options = f"--json --why --mode kraft --seed {first} --runs {runs}".split()
    report = json.loads(run([BIN / "ctl", "sim", *options]).stdout)
    assert report["violations"] == []
    assert report["checked"]["findings"] > 50 * runs and report["checked"]["remedies"] >= runs / 2


def test_the_remedy_for_a_lost_quorum_works_on_real_processes(lab):
    lab.up("--mode kraft --set controller.quorum.fetch.timeout.ms=1000")
    lab.ctl("kill 102")
    os.kill(
        next(x for x in lab.json("status")["controllers"] if x["id"] == 103)["pid"], signal.SIGKILL
    )

    def lost_quorum():
        found = finding_in(lab.json("why controller"), "no-controller")
        return found and found["text"] == "No controller is active." and found

    found = wait_for(lost_quorum, "the active controller to resign")
    assert "Controller 103 was killed from outside the lab" in found["outside_cause"]
    assert found["commands"] == ["start 102", "start 103"]
    for command in found["commands"]:
        lab.ctl(command)
    wait_for(lambda: finding_in(lab.json("why controller"), "controller"), "an active controller")


def simulated(tmp_path, story):
    (tmp_path / "story.lab").write_text(story.replace("; ", "\n"))
    printed = run([BIN / "ctl", "run", "--sim", tmp_path / "story.lab"])
    return " ".join((printed.stdout + printed.stderr).split())


def test_a_copy_of_the_log_from_before_a_wipe_is_not_called_a_disk_failure(tmp_path):
    printed = simulated(
        tmp_path,
        f"up --controllers 1; {TOPIC}; wait 1session; kill controllers; wipe controllers; "
        "start controllers; wait 3session; try start all; wait 3session; "
        "try topic create t --assignment 1:2:3; wait 3session; why 1",
    )
    assert "does not fit the records before it" in printed
    assert "failure of its disk" not in printed


def test_the_pause_of_a_lone_controller_is_not_put_down_to_the_machine(tmp_path):
    story = "up --controllers 1; pause 101; wait 2session; resume 101; wait 1s; status; events"
    printed = simulated(tmp_path, story)
    assert "expires" in printed and "starved" not in printed


def test_a_power_cut_does_not_count_the_metadata_log_as_records(tmp_path):
    assert "0 B of records" in simulated(tmp_path, "up --mode kraft; wait 5s; powercut 1")


def test_up_says_that_it_restarts_the_controllers(tmp_path):
    assert "stopped and started again" in simulated(tmp_path, "up --mode kraft; kill all; up")


def test_a_node_that_remembers_another_leader_of_the_epoch_is_told_to_be_wiped(tmp_path):
    printed = simulated(
        tmp_path,
        "up --mode kraft; kill controllers; wipe controllers; start 102 103; wait 1session; "
        "why 1; wipe 1; start 1",
    )
    assert re.search("have led epoch 1.*Next: ctl wipe 1, then ctl start 1", printed)
