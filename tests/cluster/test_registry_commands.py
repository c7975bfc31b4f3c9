"""Writing znodes with ctl, and the lab's own clients: on processes, and in the simulator."""

import json
import random
import shlex

import pytest
from harness import play_text

UP = "up --timing fast --set zookeeper.session.timeout.ms=1500\n"
BACKENDS = pytest.mark.parametrize("words", [[], ["--sim"]], ids=["processes", "simulator"])


@BACKENDS
def test_writes_have_zookeepers_versions_numbers_and_errors(tmp_path, words):
    play_text(
        tmp_path,
        UP
        + """
fails NoNode registry create /a/b
registry create /a/b one --parents
fails NodeExists registry create /a/b
registry set /a/b two --version 0
fails BadVersion registry set /a/b three --version 0
fails BadVersion registry delete /a/b --version 0
expect data:/a/b == two
registry delete /a/b --version 1
registry create /a/n- --sequential
registry create /a/ --sequential
expect exists:/a/n-0000000001 == yes
expect exists:/a/0000000002 == yes
fails NoChildrenForEphemerals registry create /controller/x
fails NotEmpty registry delete /a
fails BadArguments registry delete / --recursive
outage
fails ConnectionLoss registry delete /a --recursive
heal
expect children:/a == 2
registry delete /a --recursive
expect data:/a == none
expect controller-epoch == 1
""",
        *words,
    )


@BACKENDS
def test_a_client_is_stopped_paused_and_isolated_as_a_broker_is(tmp_path, words):
    result = play_text(
        tmp_path,
        UP
        + """
registry hold /x hello --as a
fails NodeExists registry hold /x --as b
fails NoNode registry hold /no/x --as b
registry hold /x --as B --wait
fails registry hold /y --as a
fails resume client:a
fails resource write no --as b
freeze
pause client:a
step 0.9session
expect owner:/x == a
step 0.2session
expect owner:/x == b
expect holders:/x == a,b
expect token:b > token:a
resume client:a
step 1ms
expect holders:/x == b
fails kill client:a
step 3session
expect owner:/x == b
thaw
isolate client:b
settle
expect exists:/x == no
heal
expect owner:/x == b within 5session
stop client:b
expect exists:/x == no
events
""",
        "--json",
        *words,
    )
    cues = [json.loads(line).get("result") for line in result.stdout.splitlines()]
    events = {each["id"]: each for each in cues if isinstance(each, dict) and "kind" in each}
    expiries = [each for each in events.values() if each["facts"].get("change") == "expired"]
    assert [events[each["cause"]]["facts"]["action"] for each in expiries] == ["pause", "isolate"]


def test_status_why_and_settle_know_a_broker_whose_znode_was_deleted(cluster):
    cluster.ctl("registry delete /brokers/ids/2")
    cluster.ctl("settle")
    assert "UNREGISTERED" in cluster.ctl("status").stdout
    answer = " ".join(cluster.ctl("why 2").stdout.split())
    assert "ctl deletes /brokers/ids/2" in answer and "restart 2" in answer
    cluster.ctl("restart 2")
    cluster.expect("under-replicated == 0 within 30s")


def test_a_queue_has_one_holder_whatever_its_znodes_are_called(tmp_path):
    script = """
registry create /q
registry hold /q/z- --as ana --wait --sequential
registry hold /q/long-name- --as ben --wait --sequential
expect holders:/q == ana
stop client:ana
expect holders:/q == ben within 1session
"""
    play_text(tmp_path, UP + script, "--sim")


@pytest.mark.parametrize(
    "edit", ["set {}/0/state x", "delete {}/0/state", "delete {}/0 --recursive"]
)
def test_a_broken_state_znode_costs_one_controller_and_no_more(tmp_path, edit):
    script = f"""
topic create t --assignment 1:2:3
registry {edit.format("/brokers/topics/t/partitions")}
registry delete /controller
wait 2session
settle
expect controller-epoch == 2
topic create other --assignment 2:3
expect leader:other-0 == 2 within 1session
"""
    if edit.startswith("delete"):
        script += "expect leader:t-0 == 1\ntopic delete t\nexpect controller-epoch == 2\n"
    play_text(tmp_path, UP + script, "--sim")


def test_a_controller_znode_that_names_another_broker_makes_no_controller(cluster):
    other = int(cluster.get("controller")) % 3 + 1
    cluster.ctl("registry set /controller", f'{{"version":2,"brokerid":{other}}}')
    assert cluster.get("controller") == "none"
    answer = " ".join(cluster.ctl(f"why {other}").stdout.split())
    assert "ctl sets /controller" in answer and "registry delete /controller" in answer
    cluster.ctl("registry delete /controller")
    cluster.expect("controller != none within 30s")


def test_down_ends_the_clients_and_up_forgets_them(cluster):
    cluster.ctl("registry hold /a")
    cluster.ctl("registry hold /b")
    cluster.ctl("pause client:c2")
    assert [each["state"] for each in cluster.json("registry clients")] == ["running", "paused"]
    cluster.ctl("down")
    cluster.ctl("up")
    assert (cluster.json("registry clients"), cluster.get("exists:/b")) == ([], "no")


def test_mistakes_name_the_next_step(cluster):
    cluster.ctl("registry hold /a --as ana")
    for line, status, advice in [
        ("registry create a", 2, "such as /controller"),
        ("registry create /a//b", 2, "must be a name"),
        ("registry set /controler x", 1, "Did you mean '/controller'?"),
        ("registry hold /a", 1, "--wait"),
        ("registry hold /b --as 'a b'", 2, "as in alice"),
        ("kill client:anna", 1, "This lab has ana."),
        ("kill ana", 2, "write client:ana"),
        ("kill 1 client:ana", 2, "either brokers or clients"),
        ("wipe client:ana", 2, "goes with stop"),
        ("get exists:a", 2, "exists:/PATH"),
    ]:
        assert advice in " ".join(cluster.refused(line, status=status).split()), line


def test_a_setting_that_is_no_number_is_not_taken_for_zero(cluster):
    cluster.ctl("config topic ftest retention.ms=86400000")
    cluster.ctl("registry set /config/topics/ftest", '{"config":{"retention.ms":"soon"}}')
    cluster.ctl("registry create /config/changes/config_change_ --sequential")
    cluster.ctl("settle")
    assert cluster.get("config:ftest:retention.ms") == "86400000"
    assert "UNREADABLE" in cluster.ctl("status").stdout


STATE = '{{"version":1,"leader":{},"leader_epoch":{},"controller_epoch":{},"isr":[{},{}]}}'
TOPIC = (
    '{{"topic_id":"AAAAAAAAAAAAAAAAAAAAAg","partitions":{{"0":[{},{}],"1":[{}]}},'
    '"adding_replicas":{{"0":[{}]}},"removing_replicas":{{}}}}'
)
SHAPES = {
    "/controller": '{{"brokerid":{}}}',
    "/controller_epoch": "{}",
    "/cluster/id": '{{"id":"{}"}}',
    "/brokers/ids/2": '{{"host":"127.0.0.1","port":{},"endpoints":[]}}',
    "/brokers/ids/9": '{{"host":"127.0.0.1","port":{},"endpoints":[]}}',
    "/brokers/ids/-4": "{}",
    "/brokers/topics/t": TOPIC,
    "/brokers/topics/new": TOPIC,
    "/brokers/topics/a b": TOPIC,
    "/brokers/topics/t/partitions/0/state": STATE,
    "/brokers/topics/t/partitions/1/state": STATE,
    "/config/topics/t": '{{"config":{{"segment.bytes":"{}","min.insync.replicas":"{}"}}}}',
    "/config/brokers/<default>": '{{"config":{{"log.segment.bytes":"{}"}}}}',
    "/config/changes/x": "{}",
    "/admin/delete_topics/t": "{}",
    "/admin/delete_topics/none": "{}",
    "/latest_producer_id_block": '{{"broker":1,"block_start":"{}","block_end":"{}"}}',
    "/lab_reachability/x": '{{"unreachable":[{}]}}',
}
NUMBERS = [1, 2, 3, 1, 2, 3, 1, 2, 3, 0, 9, -1, -7, 2**31 - 1, 2**63 - 1]
JUNK = ["", "nonsense", "{}", "[]", "null", "1e999", "[" * 5000, '{"partitions":5}']
LOOKS = [
    "status",
    "why t",
    "why 2",
    "why t-0",
    "topic list",
    "topic describe t",
    "audit t",
    "metrics",
]
LOOKS += ["replicas t-0", "get healthy", "get config:t:segment.bytes", "registry sessions"]
ACTS = ["registry delete /controller", "kill 2", "start all", "produce t x --timeout 0.2session"]
ACTS += ["topic create u", "topic delete t", "elect preferred", "registry hold /brokers/ids/8"]
ACTS += ["wipe 9", "swap 9 2", "powercut 9", "reassign t-0 9,1", "restart 3", "isolate 9", "heal"]


def nonsense(seed, steps):
    """Edits of Kafka's znodes, with commands in between. Any of them may be refused."""
    dice = random.Random(seed)
    for _ in range(steps):
        path = dice.choice(list(SHAPES))
        data = SHAPES[path].format(*dice.choices(NUMBERS, k=5))
        words = shlex.join([path, dice.choice([data, data, dice.choice(JUNK)])])
        if dice.random() < 0.2:
            top = dice.choice([path, path.rpartition("/")[0] or path])
            yield f"registry delete {shlex.quote(top)} --recursive"
        else:
            yield from (f"registry create {words}", f"registry set {words}")
        yield dice.choice(ACTS)
        yield from dice.sample(LOOKS, 3)


@pytest.mark.parametrize("seed", range(12))
def test_nonsense_in_kafkas_znodes_crashes_neither_ctl_nor_a_simulated_broker(tmp_path, seed):
    lines = "".join(f"try {line}\nwait 0.3session\n" for line in nonsense(seed, 25))
    start = "up --timing fast\ntopic create t --assignment 1:2:3,2:3:1\nproduce t a b\n"
    play_text(tmp_path, start + lines, "--sim", "--seed", seed)


def test_ctl_can_look_at_and_end_a_real_lab_that_is_full_of_nonsense(lab):
    lab.up()
    lab.ctl("topic create t --assignment 1:2:3,2:3:1")
    for line in nonsense(99, 25):
        if line.startswith("registry") or line in LOOKS:
            assert lab.ctl(line, status=None).returncode in (0, 1), line
    lab.ctl("record", lab.folder.parent / "run.rec")
    assert [each["process"] for each in lab.status()["brokers"][:3]] == ["running"] * 3
