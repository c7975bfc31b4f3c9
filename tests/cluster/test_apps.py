"""The `app` lines of a script, which run the user's own programs."""

import json
import os
import signal
from xml.etree import ElementTree

import pytest
from harness import BIN, process_state, processes_under, run, wait_for

UP = "up --brokers 1 --timing fast --ports auto\n"

# A child in a session of its own, an orphan, and one that ignores SIGTERM if it is told to.
FAMILY = """
[ -z "$1" ] || trap '' TERM
setsid sh -c 'echo $$ >>pids; exec sleep 600' &
(sh -c 'echo $$ >>pids; exec sleep 600' &)
echo $$ >>pids
until [ "$(wc -l <pids)" = 3 ]; do sleep 0.01; done
echo ready
wait
"""
START_FAMILY = "app start family -- sh family.sh {}\napp wait family --prints ready\n"


class Scripts:
    def __init__(self, folder):
        self.folder = folder
        self.report = folder / "report.xml"
        (folder / "family.sh").write_text(FAMILY)
        (folder / "elsewhere").mkdir()

    def command(self, text, *words):
        (self.folder / "s.lab").write_text(UP + text)
        return [BIN / "ctl", "run", self.folder / "s.lab", "--junit", self.report, *words]

    def run(self, text, *words, status=0):
        command = self.command(text, "--allow-programs", *words)
        return run(command, status=status, cwd=self.folder / "elsewhere")

    def cases(self):
        """Each test case of the report, with the name of what went wrong in it."""
        cases = ElementTree.parse(self.report).iter("testcase")
        return {case.get("name"): "".join(part.tag for part in case) for case in cases}

    def family(self):
        pids = (self.folder / "pids").read_text().split()
        assert len(pids) == 3
        return [process_state(pid) for pid in pids]


@pytest.fixture
def scripts(tmp_path):
    return Scripts(tmp_path)


def test_an_app_is_given_the_cluster_and_its_words_as_they_are(scripts, monkeypatch):
    monkeypatch.setenv("BROKERLAB_BOOTSTRAP", "an old value")
    printed = scripts.run(
        "topic create t\n"
        "app start writer -- sh -c 'echo hello | kcat -b $BROKERLAB_BOOTSTRAP -P -t t'\n"
        "app wait writer\n"
        "app start reader -- kcat -b {bootstrap} -C -t t -e -q\n"
        "app wait reader\n"
        "app start words -- printf [%s] '' 'a b' '$HOME' * ; --json > file\n"
        "app wait words\n"
        "events\n",
        "--json",
    )
    results = [json.loads(line).get("result") or {} for line in printed.stdout.splitlines()]
    outputs = {each["app"]: each["output"] for each in results if "output" in each}
    assert outputs["reader"] == "hello\n"
    assert outputs["words"] == "[][a b][$HOME][*][;][--json][>][file]"
    assert "No shell reads this line" in printed.stderr
    events = [each for each in results if each.get("kind") == "app"]
    assert [each["facts"] for each in events[:2]] == [
        {"name": "writer", "action": "start"},
        {"name": "writer", "action": "end", "exit_status": 0},
    ]
    assert "kcat" not in json.dumps(events), "The words of a program may hold a secret"


def test_a_script_from_a_word_processor_runs_once_for_each_value(scripts):
    text = "let n = 1\r\nApp Start a \u2013 sh -c \u201cecho run $n\u201d\r\napp wait a\r\n"
    scripts.run(text, "--with", "n=1,2")
    outputs = [each.text for each in ElementTree.parse(scripts.report).iter("system-out")]
    assert outputs == ["--- app a ---\nrun 1\n", "--- app a ---\nrun 2\n"]


def test_signals_reach_every_process_of_an_app(scripts):
    states = 'app start look -- sh -c \'for p in $(cat pids); do cut -d" " -f3 /proc/$p/stat; done'
    scripts.run(
        START_FAMILY.format("") + "app pause family\n"
        "fails app pause family\n"
        "fails app wait family\n"
        f"{states} >paused'\napp wait look\n"
        "app resume family\n"
        f"{states} >resumed'\napp wait look\n"
        "fails app start family -- true\n"
        "app kill family\n"
        f"{states} >killed; true'\napp wait look\n"
        "app wait family --status 137\n"
    )
    paused, resumed, killed = (
        (scripts.folder / name).read_text().split() for name in ("paused", "resumed", "killed")
    )
    assert paused == ["T"] * 3 and len(resumed) == 3 and "T" not in resumed and not killed


def test_stop_lets_an_app_end_cleanly_even_if_it_is_paused(scripts):
    start = "app start a -- sh -c 'trap \"{}\" TERM; echo ready; while :; do sleep 0.01; done'\n"
    start += "app wait a --prints ready\n"
    printed = scripts.run(
        start.format("echo closed; exit 0")
        + "app pause a\napp stop a\nfails app stop a\n"
        + start.format("exit 3")
        + "fails app stop a\n"
        + start.format("")
        + "fails app stop a --timeout 100ms\n"
    ).stdout
    for text in ("| closed", "has ended with status 3", "after SIGTERM, so it was killed"):
        assert text in printed


def test_a_failure_shows_the_end_of_the_output_as_text(scripts):
    (scripts.folder / "noisy.sh").write_text(
        "seq 2000000; printf '\\033[2J]]><b>\\377\\0 the cause\\n' >&2; kill -SEGV $$"
    )
    printed = scripts.run("app start a -- sh noisy.sh\napp wait a\napp stop a\n", status=1)
    assert "s.lab:3: App a has ended with status 139 (SIGSEGV)" in printed.stderr
    assert printed.stderr.count("| 2000000\n  | \\x1b[2J]]><b>\\xff\\x00 the cause") == 1
    assert scripts.cases() == {"line 3: app wait a": "failure", "line 4: app stop a": "skipped"}
    output = ElementTree.parse(scripts.report).findtext(".//system-out")
    assert output.endswith("]]><b>\\xff\\x00 the cause\n") and 60_000 < len(output) < 70_000


@pytest.mark.parametrize("rest", ["", "expect live is 7\n", "app start a -- true\n"])
def test_an_app_that_fails_unnoticed_fails_the_script(scripts, rest):
    crash = "app start a -- sh -c 'echo $PPID >supervisor; echo no luck; exit 4'\n"
    # A supervisor becomes a zombie after it has told ctl of its program's end.
    await_end = "until grep -qs zombie /proc/$(cat supervisor)/status; do sleep 0.01; done"
    text = f"{crash}app start b -- sh -c '{await_end}'\napp wait b\n{rest}"
    printed = scripts.run(text, status=1)
    assert printed.stderr.count("App a has ended with status 4. Its last lines:\n  | no luck") == 1
    assert "failure" in scripts.cases().values()


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("no-such-program", "not in any folder of PATH"),
        ("family.sh", "write ./family.sh"),
        ("./family.sh", "Make it executable"),
        ("MODE=test sh", "env NAME=VALUE"),
    ],
)
def test_a_program_that_cannot_start_is_a_mistake_in_the_script(scripts, words, advice):
    assert advice in scripts.run(f"fails app start a -- {words}\n", status=2).stderr
    assert list(scripts.cases().values()) == ["error"]


@pytest.mark.parametrize(
    ("ending", "status"),
    [("", 0), ("app pause family\nexpect live is 7\n", 1), ("app stop family\n", 0)],
)
def test_no_process_outlives_the_script(scripts, ending, status):
    scripts.run(START_FAMILY.format("") + ending, status=status)
    assert scripts.family() == [None] * 3


def test_what_an_app_leaves_behind_ends_with_it(scripts):
    (scripts.folder / "family.sh").write_text(FAMILY.removesuffix("wait\n"))
    count = "! ls -d $(sed s,^,/proc/, pids) 2>/dev/null | grep proc"
    scripts.run(
        START_FAMILY.format("") + f"app wait family\napp start b -- sh -c '{count}'\napp wait b\n"
    )


@pytest.mark.parametrize(
    ("number", "word"), [(signal.SIGINT, ""), (signal.SIGTERM, ""), (signal.SIGKILL, "stubborn")]
)
def test_no_process_outlives_ctl(scripts, lab, number, word):
    text = START_FAMILY.format(word) + "app pause family\nsay Paused\nwait 1h\n"
    command = scripts.command(text, "--allow-programs", "--lab", lab.folder)
    ctl = lab.spawn(command, start_new_session=True)
    assert "Paused\n" in ctl.stdout and scripts.family() == ["T"] * 3
    os.killpg(ctl.pid, number)
    ctl.wait(timeout=20)
    if number == signal.SIGKILL:
        wait_for(lambda: scripts.family() == [None] * 3, "the app to end")
    assert scripts.family() == [None] * 3
    lab.ctl("down")
    wait_for(lambda: not processes_under(lab.folder), "the supervisor to end")


def test_an_app_that_kills_its_supervisor_ends_too(scripts):
    scripts.run(
        "app start a -- sh -c 'sleep 600 & echo $! >pid; until [ -e go ]; do sleep 0.01; done; "
        "kill -9 $PPID; wait'\n"
        "app start b -- touch go\napp wait a --status 137\n"
    )
    wait_for(lambda: not process_state((scripts.folder / "pid").read_text().strip()))


TOUCH = "app start a -- touch {}/ran"


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (TOUCH, [], "s.lab:2: This script runs programs"),
        ("let x = get live\nwhen x=1 try " + TOUCH, [], "s.lab:3: This script runs programs"),
        ("let x = get live\nlet x = say\n$x start a -- true", ["--with", "x=app"], "runs programs"),
        (TOUCH, ["--sim", "--allow-programs"], "a simulated broker has no port"),
        ("app start shop -- true\napp stop shpo", ["--allow-programs"], "Did you mean 'shop'?"),
        ("app start ../a -- true", ["--allow-programs"], "cannot be the name of an app"),
    ],
)
def test_a_script_is_refused_before_anything_starts(scripts, text, words, message):
    printed = run(scripts.command(text.format(scripts.folder), *words), status=2)
    assert message in printed.stderr and not printed.stdout
    assert not (scripts.folder / "ran").exists()


def test_nothing_but_run_can_start_a_program(lab, tmp_path):
    line = TOUCH.format(tmp_path)
    lab.up("--brokers 1")
    assert "--allow-programs" in lab.refused(line, status=2)
    typed = lab.ctl("shell", stdin=f"{line}\ntry {line}\n", status=1)
    assert typed.stderr.count("--allow-programs") == 2

    template = lab.ctl("course template").stdout
    challenge = tmp_path / "challenge.lab"
    challenge.write_text(template.replace("\nstudent\n", f"\n{line}\nstudent\n"))
    assert "cannot run programs" in lab.refused("course start", challenge, status=2)

    challenge.write_text(template.replace("\nstudent\n", "\nallow app\nstudent\n"))
    assert "cannot be allowed" in lab.refused("course start", challenge, status=2)

    challenge.write_text(template)
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/ann.lab").write_text(line)
    graded = lab.json("grade", challenge, tmp_path / "answers", status=1)["answers"][0]
    assert graded["verdict"] == "rejected" and "cannot use `app start`" in graded["reason"]
    assert not (tmp_path / "ran").exists()


RESTART = f"app start a -- sh -c '{BIN}/ctl stop 1; {BIN}/ctl start 1; {{}}'\n"


@pytest.mark.parametrize(
    ("rest", "ending"),
    [("true", "app wait a"), ("echo done; sleep 600", "app wait a --prints done\napp kill a")],
)
def test_a_broker_that_an_app_starts_outlives_the_app(scripts, rest, ending):
    scripts.run(RESTART.format(rest) + ending + "\ntopic create t\nproduce t x\n")


def test_a_killed_run_leaves_an_error_in_its_report_and_no_broker(scripts, lab, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scripts.folder / "elsewhere"))
    text = RESTART.format("true") + "app wait a\nsay Started\nwait 1h\n"
    ctl = lab.spawn(scripts.command(text, "--allow-programs"))
    assert "Started\n" in ctl.stdout
    ctl.kill()
    wait_for(lambda: not processes_under(scripts.folder / "elsewhere"), "the lab to end")
    assert scripts.cases() == {"the script runs": "error"}
