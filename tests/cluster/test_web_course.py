"""Lessons, scripts and challenges behind `ctl web`. tests/unit/lab has the page's logic itself."""

import json

import pytest
from harness import BIN, run, wait_for
from web import Site

SCRIPT = """lesson "Waiting"
section First
up --brokers 2
section Second
say Both brokers are there.
expect live == 1,2 for 1h
wait 1ms
kraft That is all.
"""


@pytest.fixture
def site(lab):
    site = Site(lab, simulated=True)
    yield site
    site.close()


def lesson_where(site, holds):
    return wait_for(
        lambda: (lesson := site.state()["lesson"]) and holds(lesson) and lesson, "it", 60
    )


def reply(site, answer=""):
    """Returns the lesson once it has taken the reply."""
    prompt = lesson_where(site, lambda lesson: lesson["waiting_for"])["prompt"]
    assert site.act("/lesson/reply", prompt=prompt, answer=answer)["done"]
    return lesson_where(
        site, lambda now: now["prompt"] > prompt or now["activity"] or now["waiting_for"] == "close"
    )


def test_on_real_processes_no_freeze_or_what_if_ends_a_lesson(lab, tmp_path):
    (tmp_path / "mine.lab").write_text(SCRIPT)
    site = Site(lab, tmp_path / "mine.lab")
    while "Both brokers" not in str(lesson_where(site, lambda each: each["waiting_for"])["cues"]):
        reply(site)
    reply(site)
    assert site.command("freeze")["done"] and site.act("/skip")["done"]
    lesson_where(site, lambda lesson: lesson["waiting_for"] == "choice")
    assert site.command("thaw")["done"] and site.command("kill 2")["done"]
    while (lesson := reply(site))["waiting_for"] != "close":
        assert lesson["waiting_for"] != "choice", lesson["cues"][-1]
    assert lesson["strayed"] and "That is all." in str(lesson["cues"])
    recording = site.act("/record")
    assert (
        recording["file"] == "mine-replay.html" and "Both brokers are there." in recording["text"]
    )

    assert site.act("/lesson/section", line=lesson["section"])["done"]
    assert lesson_where(site, lambda each: each["waiting_for"])["cues"][0]["text"] == "Second"
    scene = wait_for(lambda: site.state()["scene"])
    assert [broker["process"] for broker in scene["brokers"]] == ["running"] * 2
    assert "ctl web --sim" in site.act("/link")["text"]
    site.close()


def test_a_file_with_a_mistake_is_refused_at_its_line(lab, tmp_path):
    (tmp_path / "mine.lab").write_text("up\nkil 1\n")
    assert "mine.lab:2: 'kil'" in run(lab.command("web", tmp_path / "mine.lab"), status=2).stderr


def test_a_long_script_comes_as_a_body_which_needs_the_token(site):
    text = "# A comment.\n" * 2000 + "kil 1\n"
    assert site.act("/script/check", body=text)["mistakes"][0]["line"] == 2001
    assert site.request("POST", "/script/check", body="up")[0] == 403
    too_long = {"X-Brokerlab-Token": site.token, "Content-Length": "2000000"}
    assert site.request("POST", "/script/check", too_long)[0] == 413


@pytest.mark.parametrize(("mode", "passes"), [("zookeeper", False), ("kraft", True)])
def test_a_saved_answer_gets_the_same_verdict_from_the_grader(site, tmp_path, mode, passes):
    assert site.act("/lesson/start", name="lose-a-write", mode=mode, seed=5)["done"]
    for line in ("stop 2 3", "produce t x", "kill 1", "start 2", "settle"):
        assert site.command(line)["done"], line
    if passes:
        assert site.command("elect unclean t-0")["done"]
    assert site.command("course check")["done"] == passes
    answer = site.act("/answer")
    assert f"--seed 5 --mode {mode}" in answer["text"]
    (tmp_path / answer["file"]).write_text(answer["text"])
    grade = [BIN / "ctl", "grade", "lose-a-write", tmp_path / answer["file"], "--sim", "--json"]
    graded = json.loads(run(grade, status=0 if passes else 1).stdout)["answers"][0]
    assert graded["verdict"] == ("passed" if passes else "failed")
