"""A lesson shows what a person would type, and tells in sentences what its checks saw."""

import json
import os
import re

import pytest
from harness import BIN, run, wait_for
from terminal import Terminal

STEPS = """up --controller 3
topic create t --assignment 1:2:3
section The crash
kill 1
fails produce t 0.5session --to 2 --timeout 0.5session
ask "Who will lead?" leader:t-0
expect leader:t-0 == 2 within 10session
settle
expect isr:t-0 lacks 1 for 1session
expect lost:t == 0
"""
LESSON = "lesson L\n" + STEPS


@pytest.fixture
def command(tmp_path):
    def for_script(text, *words):
        (tmp_path / "s.lab").write_text(text)
        return [BIN / "ctl", "run", tmp_path / "s.lab", "--sim", *words]

    return for_script


def test_a_lesson_tells_outcomes_and_shows_no_check(command):
    text = run(command(LESSON)).stdout
    assert not re.search("expect|settle|ok:|lost:t", text)
    assert text.count("ctl produce t 0.5session --to 2 --timeout 3s\n") == 2  # And in the recap.
    assert "\nrefused: The write" in text
    assert re.search(r"^=> After \d\.\d s, the leader of t-0 is broker 2\.$", text, re.MULTILINE)
    assert "=> After 6.0 s, it is still true that the ISR of t-0 is 2,3.\n" in text
    assert "=> Topic t has lost no acknowledged record.\n" in text


def test_an_outcome_is_not_told_twice_when_an_answer_tells_it(command):
    text = run(command(LESSON + 'ask "How many?" offline\nexpect offline == 0\n')).stdout
    assert text.count("No partition is offline.") == text.count("How many?") == 1
    assert text.count("Who will lead?") == 2  # An outcome comes between it and its answer.


@pytest.mark.parametrize("words", [[LESSON, "--show-checks"], [LESSON, "--observe"], [STEPS]])
def test_checks_are_shown_on_request_and_in_a_script_that_is_no_lesson(command, words):
    text = run(command(*words)).stdout
    assert "$ ctl expect lost:t == 0\nok: lost:t is 0\n" in text and "$ ctl settle\n" in text
    assert "--timeout 0.5session" in text and "refused, as expected" in text and "=>" not in text


def test_a_check_that_fails_is_shown(command):
    result = run(command(LESSON + "expect leader:t-0 == 3\n"), status=1)
    assert result.stdout.endswith("$ ctl expect leader:t-0 == 3\n")
    assert "s.lab:12: Expected leader:t-0 == 3, but it was 2." in result.stderr


def test_the_reports_of_a_lesson_have_every_check(command, tmp_path):
    def commands_and_results(text):
        cues = map(json.loads, run(command(text, "--json")).stdout.splitlines())
        # The first two are of `up`, whose result names the lab's folder.
        return [cue for cue in cues if "command" in cue or "result" in cue][2:]

    assert commands_and_results(LESSON) == commands_and_results("# No lesson\n" + STEPS)
    run(command(LESSON, "--junit", tmp_path / "report.xml"))
    assert (tmp_path / "report.xml").read_text().count("<testcase") == 4


def test_a_presentation_stops_once_before_time_passes(command):
    terminal = Terminal(command(LESSON, "--present", "--from", "1"), os.environ, rows=50)
    try:
        terminal.see("Space: go on")
        terminal.type(" ")
        for shown in ("$ ctl kill 1", "$ ctl produce"):
            terminal.see(shown, "Space: run it")
            terminal.type(" ")
        terminal.see("Your prediction")
        terminal.type("2\r")
        assert "expect" not in terminal.see("wait for the cluster", "ENDING", "Space: run it")
        terminal.type(" ")
        terminal.see("You were right.", "Space: run it")
        terminal.type(" ")
        assert "expect" not in terminal.see("has lost no acknowledged record", "Space: go on")
        terminal.type("q")
        terminal.finish()
    finally:
        terminal.close()


def test_at_a_terminal_a_lesson_waits_before_each_heading(command):
    lesson = "lesson L\nsay Welcome.\nsection First\nup\nproduction Take care.\n"
    terminal = Terminal(command(lesson), os.environ)
    try:
        pages = ["Welcome.", "3 brokers up", "Take care.", "The same steps on Kafka"]
        for count, next_page in enumerate(pages[1:], 1):
            prompts = ".*".join([re.escape("(Enter goes on.)")] * count)
            wait_for(lambda p=prompts: re.search(p, terminal.text(), re.DOTALL), "a prompt")
            assert next_page not in terminal.text()
            terminal.type("\r")
        assert terminal.finish() == 0
    finally:
        terminal.close()
