"""brokerlab.html, opened from the disk, as a student uses it."""

import json
import re

import pytest
from harness import BIN, run
from tabs import BROWSER, FILE, ChromiumTab, button, chromium_context, new_tab

only_in_chromium = pytest.mark.skipif(BROWSER != "chromium", reason="it needs Playwright")


@pytest.fixture
def tab():
    with new_tab() as opened:
        opened.open(FILE.as_uri())
        yield opened


def item(name):
    return f'//button[@data-name = "{name}"]'


def leader_is(broker):
    return f'//*[@aria-label = "t-0"][contains(., "leader {broker}")]'


def play_lesson(tab, name):
    """Returns all that its panel has shown."""
    tab.click(item(name))
    shown, prompt = "", ""
    while not prompt.startswith("close"):
        next_prompt = f'//*[@id = "next"][not(@aria-disabled)][@data-prompt != "{prompt}"]'
        ready = f"{next_prompt} | {button('Skip ahead')}"
        while not (prompt := tab.read(ready, "dataset.prompt")):
            # The wait may end at any moment, so the button may be gone before a real click lands.
            tab.evaluate("document.querySelector('.time-bar button').click()")
        assert not prompt.startswith("choice"), tab.read("//aside")
        shown += tab.read("//aside")
        tab.click('//*[@id = "next"]')
    return shown


def test_the_file_is_small():
    assert FILE.stat().st_size <= 4_000_000


def test_a_lesson_is_played_and_is_still_done_when_the_file_is_opened_again(tab):
    assert "simulated" in tab.read('//*[@class = "welcome"]')
    assert "✓" not in tab.read(item("failover"))
    shown = play_lesson(tab, "failover")
    assert "$ ctl kill" in shown and "In production" in shown
    tab.read(item("failover") + '[contains(., "✓")]')
    tab.open(FILE.as_uri())
    assert "✓" in tab.read(item("failover"))


@pytest.mark.parametrize(("mode", "verdict"), [("ZooKeeper", "failed"), ("KRaft", "passed")])
def test_the_grader_gives_a_saved_answer_the_same_verdict(tab, tmp_path, mode, verdict):
    tab.click(button(mode))
    tab.enter('//input[@name = "student"]', "ann")
    tab.click(item("lose-a-write"))
    tab.read(button("Check"))
    for line in ("stop 2 3", "produce t x", "kill 1", "start 2", "settle"):
        tab.run(line)
    if verdict == "passed":
        tab.run("elect unclean t-0")
    tab.click(button("Check"))
    assert ("Passed" in tab.read('//*[contains(@class, "result-box")]')) == (verdict == "passed")

    answer = tmp_path / "answer.lab"
    answer.write_text(tab.file_saved_by(button("Save answer")))
    assert "--student ann" in answer.read_text()
    assert ("--mode kraft" in answer.read_text()) == (mode == "KRaft")
    graded = run([BIN / "ctl", "grade", "lose-a-write", answer, "--sim", "--json"], status=None)
    assert json.loads(graded.stdout)["answers"][0]["verdict"] == verdict


def test_a_link_opens_the_same_run(tab):
    tab.click(button("Start three brokers"))
    tab.run("topic create t --assignment 1:2:3")
    tab.run("stop 1")
    tab.read(leader_is(2))
    events = tab.run("events --partition t-0")
    assert "broker 2" in events
    tab.click(button("Link"))
    link = tab.read('//*[@id = "link"]', "value")
    tab.open(link)
    tab.read(leader_is(2))
    assert tab.run("events --partition t-0") == events

    tab.open(FILE.as_uri())
    tab.click(button("Open a link"))
    tab.enter('//input[@name = "link"]', link)
    tab.read(leader_is(2))


@only_in_chromium
def test_every_command_of_ctl_is_known(tab):
    tab.click(button("Start three brokers"))
    names = set(re.findall(r"^  ([a-z]+)\b", run([BIN / "ctl", "help"]).stdout, re.MULTILINE))
    assert "watch" in names
    for name in sorted(names - {"ctl", "run"}):
        assert "is not a command" not in tab.run(f"{name} --help")


@only_in_chromium
def test_two_tabs_keep_each_others_progress():
    with chromium_context() as context:
        tabs = {name: ChromiumTab(context) for name in ("replicas", "failover")}
        for name, tab in tabs.items():
            tab.open(FILE.as_uri())
            tab.read(item(name))
        for name, tab in tabs.items():
            play_lesson(tab, name)
            tab.read(item(name) + '[contains(., "✓")]')
        tab.open(FILE.as_uri())
        assert all("✓" in tab.read(item(name)) for name in tabs)


@only_in_chromium
def test_a_browser_that_allows_no_storage_still_plays_a_lesson():
    with chromium_context() as context:
        context.add_init_script(
            "Object.defineProperty(window, 'localStorage', { get() { throw new Error('no'); } })"
        )
        tab = ChromiumTab(context)
        tab.open(FILE.as_uri())
        play_lesson(tab, "replicas")
        tab.read(item("replicas") + '[contains(., "✓")]')


@only_in_chromium
def test_a_damaged_file_says_that_it_has_stopped(tmp_path):
    damaged = tmp_path / "brokerlab.html"
    damaged.write_text(FILE.read_text().replace('"wasm":"H4sI', '"wasm":"AAAA'))
    with chromium_context(damaged) as context:
        tab = ChromiumTab(context)
        tab.open(damaged.as_uri())
        assert "Reload" in tab.read('//*[@role = "alert"][contains(., "has stopped")]')
