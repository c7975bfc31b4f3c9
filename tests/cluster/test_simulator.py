"""`ctl sim`, `ctl run --sim` and `ctl grade --sim`."""

import json
import re
import runpy

import pytest
from harness import BIN, ROOT, SANITIZED, course, run

QUICK_SEEDS = 400
QUICK_KRAFT_SEEDS = 120
# Each is named for its seed. A change to the generator gives the seed another story, so this one is
# kept as well.
FAILED_SEEDS = sorted((ROOT / "tests/cluster/failed_seeds").glob("*.lab"))


def ctl(*words, status=0):
    return run([BIN / "ctl", *words], status=status)


def sim(*words):
    return json.loads(ctl("sim", "--json", *words).stdout)


def play(tmp_path, text, *words, status=0):
    (tmp_path / "story.lab").write_text(text)
    return ctl("run", tmp_path / "story.lab", *words, status=status)


def test_the_quick_seeds_keep_every_invariant_and_meet_the_hard_cases(tmp_path):
    report = sim("--mode", "zookeeper", "--runs", QUICK_SEEDS, "--out", tmp_path)
    assert (report["runs"], report["violations"]) == (QUICK_SEEDS, [])
    assert len(report["admitted_losses"]) >= 2
    unreached = {path for path, runs in report["paths"].items() if runs == 0}
    assert unreached <= {"isr-change-refused:UNKNOWN_TOPIC_ID"}  # One seed in thousands.


def test_the_quick_kraft_seeds_keep_every_invariant_and_meet_the_hard_cases(tmp_path):
    report = sim("--mode", "kraft", "--runs", QUICK_KRAFT_SEEDS, "--out", tmp_path)
    assert (report["modes"], report["violations"]) == (["kraft"], [])
    assert len(report["admitted_losses"]) >= 2
    assert {path for path, runs in report["paths"].items() if runs == 0} <= {"replica-set-aside"}


def test_the_repair_ends_an_endless_move_of_a_partition_that_has_no_leader(tmp_path):
    report = sim("--mode", "kraft", "--seed", 42316, "--out", tmp_path)
    assert report["violations"] == [] and report["paths"]["leader-elected:unclean"] == 1


def test_a_seed_is_played_in_both_modes_unless_one_is_chosen():
    both = sim("--seed", 7)
    assert (both["runs"], both["modes"]) == (1, ["zookeeper", "kraft"])
    assert both["paths"]["controller-elected"] == 2
    assert "--mode kraft" not in ctl("sim", "--seed", 7, "--script").stdout
    assert "--mode kraft" in ctl("sim", "--seed", 7, "--script", "--mode", "kraft").stdout


@pytest.mark.parametrize("story", FAILED_SEEDS, ids=lambda path: path.stem)
def test_a_seed_that_once_failed_holds(tmp_path, story):
    # A second number in the name is the seed whose races the shrunk story needs.
    seeds = story.stem.split("-")
    assert sim("--seed", seeds[0], "--out", tmp_path)["violations"] == []
    ctl("run", story, "--sim", "--seed", seeds[-1])


def test_settled_stories_keep_every_invariant_and_come_to_rest(tmp_path):
    report = sim("--settled", "--runs", 40, "--out", tmp_path)
    assert report["violations"] == []
    for path in "leader-elected:unclean", "reassignment-finished", "topic-deleted":
        assert report["paths"][path] > 0


def test_settled_kraft_stories_keep_every_invariant_and_come_to_rest(tmp_path):
    report = sim("--settled", "--mode", "kraft", "--runs", 10, "--out", tmp_path)
    assert report["violations"] == []
    assert report["paths"]["broker-fenced"] > 0 and report["paths"]["controller-resigned"] > 0


def test_a_settled_story_has_only_what_kafka_can_play_and_holds_in_other_worlds(tmp_path):
    script = ctl("sim", "--settled", "--script", "--seed", 5).stdout
    assert script.count("\ntry ") == script.count("\nexpect ") > 16
    play(tmp_path, script, "--sim", "--seed", 99)
    # The script is checked for what Kafka cannot do before the folder is.
    assert "is not Kafka 3.9" in play(tmp_path, script, "--kafka", tmp_path, status=2).stderr


def test_real_kafka_is_not_given_a_folder_with_a_comma(tmp_path, monkeypatch):
    (tmp_path / "a,b").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "a,b"))
    assert "takes the comma" in play(tmp_path, "up\n", "--kafka", tmp_path, status=1).stderr


def test_a_seed_decides_the_journal_byte_for_byte(tmp_path):
    script = ctl("sim", "--seed", 7, "--script").stdout + "events --json\n"
    first, again, other = (
        play(tmp_path, script, "--sim", "--seed", seed, status=None).stdout for seed in (7, 7, 8)
    )
    assert first.count('"kind":"leader-elected"') > 1
    assert first == again != other


def test_a_seed_gives_the_same_run_in_every_build():
    # The sanitized build is clang's, and the plain one g++'s.
    plain = BIN.parents[1] / "bin" if SANITIZED else BIN
    expected = json.loads(run([plain / "ctl", "sim", "--json", "--seed", 7, "--runs", 20]).stdout)
    same, other = (sim("--seed", seed, "--runs", 20)["digest"] for seed in (7, 8))
    assert expected["digest"] == same != other


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("--acks 1", "before it was committed"),
        ("--set unclean.leader.election.enable=true", "unclean election"),
        ("--set min.insync.replicas=2 --faults powercut", "unflushed data"),
        ("--faults crash,wipe", "losing its disk"),
        ("--mode kraft --acks 1 --runs 30", "before it was committed"),
    ],
)
def test_the_story_of_a_lost_write_comes_true_on_real_processes(tmp_path, settings, cause):
    story = ctl("sim", *settings.split()).stdout
    assert cause in story
    assert len([line for line in story.splitlines() if not line.startswith("#")]) <= 12
    assert re.search(r"lost:t is [1-9]", play(tmp_path, story, "--timing", "fast").stdout)


def test_safe_settings_lose_nothing_to_crashes_and_cuts():
    report = sim("--set", "min.insync.replicas=2", "--runs", 150)
    assert (report["runs"], report["story"], report["admitted_losses"]) == (150, None, {})


@pytest.mark.parametrize("timing", ["fast", "kafka"])
def test_every_lesson_holds_in_simulated_time(timing):
    for lesson in course("lesson"):
        last = ctl("run", lesson, "--sim", "--timing", timing, "--json").stdout.splitlines()[-1]
        assert json.loads(last)["passed"]


def test_a_day_passes_without_a_process(tmp_path):
    script = "up --timing kafka\nwait 86400s\nkill 1\nexpect live == 2,3 within 2session\nevents"
    assert re.search(
        r"86400\.\d+ s +ctl +Broker 1 was killed", play(tmp_path, script, "--sim").stdout
    )


def test_a_crash_can_fall_between_two_steps(tmp_path):
    script = "up\ntopic create t --assignment 1:2:3\nglitch crash 1 1\nproduce t a\nevents"
    assert "Broker 1 crashes between two steps" in play(tmp_path, script, "--sim").stdout
    assert "needs the simulator" in play(tmp_path, script, "--timing", "fast", status=2).stderr


def test_a_write_that_a_slow_disk_has_not_finished_dies_with_its_process(tmp_path):
    script = """up\ntopic create t --assignment 1:2\ndisk 2 slow --delay 100lag
        produce t a --acks 1\nkill 2\nheal\ncut 2 1\nstart 2\nexpect log-end:t-0@2 == 0"""
    play(tmp_path, script, "--sim")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("sim --faults crash,flood", "flood"),
        ("sim --brokers 2 --replication-factor 3", "cannot be more than --brokers"),
        ("sim --set min.insync.replica=2", "min.insync.replicas"),
        ("sim --acks 1 --script", "Leave them out"),
        ("sim --runs 0", "--runs"),
        ("run failover --sim --keep", "a simulated lab ends with the command"),
    ],
)
def test_a_slip_is_refused_with_its_cause(words, complaint):
    assert complaint in ctl(*words.split(), status=2).stderr


@pytest.mark.parametrize("table", ["BUGS", "WRONG_ANSWERS"])
def test_every_planted_bug_still_fits_the_source(table, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests/mutants")
    for name, bug in runpy.run_path(ROOT / f"tests/mutants/{table.lower()}.py")[table].items():
        assert (ROOT / bug.path).read_text().count(bug.sound) == 1, name


@pytest.mark.parametrize("first", [1, 1001, 2001])
def test_why_is_true_complete_and_helpful_in_random_stories(first):
    runs = 4 if SANITIZED else 60
    report = sim("--why", "--seed", first, "--runs", runs)
    assert report["violations"] == []
    checked = report["checked"]
    assert checked["findings"] > 50 * runs and checked["steps"] > 10 * runs
    assert min(checked["remedies"], checked["writes"]) >= runs / 2
    assert SANITIZED or checked["replays"] > 10


def test_every_kept_seed_has_changes_that_put_its_bug_back():
    bugs = runpy.run_path(ROOT / "tests/mutants/kept_seeds.py")["FIXED_BUGS"]
    assert sorted(bugs) == sorted(story.stem.split("-")[0] for story in FAILED_SEEDS)
    for seed, bug in bugs.items():
        assert bug.changes, seed
        for change in bug.changes:
            assert (ROOT / change.path).read_text().count(change.sound) == 1, seed


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_followers_of_enough_partitions_for_fetch_sessions_keep_every_invariant(tmp_path, seed):
    story = """up --timing fast --set replica.fetch.response.max.bytes=500
        topic create t --partitions 120 --config min.insync.replicas=2
        load start t --rate 400
        wait 2lag
        cut 2 3
        wait 2lag
        heal
        pause 1
        wait 2session
        resume 1
        kill 3
        start 3
        settle
        load stop
        expect lost:t == 0"""
    before_faults = play(tmp_path, story.split("cut")[0] + "events --json", "--sim", "--seed", seed)
    assert "became-leader" in before_faults.stdout and "isr-shrink" not in before_faults.stdout
    play(tmp_path, story, "--sim", "--seed", seed)


def test_a_fetch_session_does_not_make_a_follower_look_late_in_idle_partitions(tmp_path):
    # The old rule drops whoever is silent for the lag limit, here 1 s, so it shows that silence.
    settings = "--set lab.history.drop.idle.followers=true --set replica.fetch.wait.max.ms=800"
    story = f"up --timing fast {settings}\ntopic create t --partitions 120\n"
    story += "produce t x --partition 0\nwait 1500ms\n" * 8 + "events --json"
    journal = play(tmp_path, story, "--sim").stdout
    assert "became-leader" in journal and "isr-shrink" not in journal
