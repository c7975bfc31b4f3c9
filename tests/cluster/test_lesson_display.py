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
PROMPT = re.compile(r"^(\(Enter goes on|Type your prediction).*\n", re.MULTILINE)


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


def read_at_terminal(command, reply=lambda page: "", status=0):
    """The text between one reply and the next, each with its prompt, at 80 by 24."""
    terminal = Terminal(command, os.environ)
    pages, start = [], 0

    def waits():
        return PROMPT.search(terminal.text(), start) or terminal.child.poll() is not None

    try:
        while (prompt := wait_for(waits, "a prompt or the end", 60)) is not True:
            pages.append(terminal.text()[start:])
            assert pages[-1].endswith(prompt[0]), "It did not wait."
            typed = reply(pages[-1])
            start = prompt.end() + len(typed) + 1
            terminal.type(typed + "\r")
        assert terminal.finish() == status
        return [*pages, terminal.text()[start:]]
    finally:
        terminal.close()


def test_at_a_terminal_a_lesson_waits_before_each_heading_and_offers_kafkas_commands(command):
    lesson = "lesson L\nsay Welcome.\nsection First\nup\nproduction Take care.\nnext Go on.\n"
    pages = read_at_terminal(command(lesson))
    parts = ["Welcome.", "3 brokers up", "Take care.", "To see them, type yes.", "Go on."]
    assert all(part in page for part, page in zip(parts, pages, strict=True))
    assert "kafka-server-start.sh" not in "".join(pages)


@pytest.mark.parametrize("lesson", ["basics", "consumer-groups"])
def test_no_text_of_a_lesson_scrolls_away_unread(lesson):
    command = [BIN / "ctl", "run", lesson, "--sim"]
    pages = read_at_terminal(command, lambda page: "yes" if "type yes" in page else "")
    for page in pages:
        rows = sum(len(line.expandtabs()[1:]) // 80 + 1 for line in page.split("\n"))
        assert rows <= 24, page
    shown = PROMPT.sub("", "".join(pages))
    assert re.sub("These are shell commands.*\n", "", shown) == run(command).stdout


def test_a_lesson_that_fails_on_a_full_screen_shows_all_its_text(command):
    lesson = "lesson L\nup\n" + "say Text.\n" * 13 + "expect live == 1\n"
    for lines in range(3):  # One of these leaves no room for the check.
        text = "".join(
            read_at_terminal(command(lesson.replace("up\n", "up\n" + "say\n" * lines)), status=1)
        )
        assert text.count("Text.") == 13 and "$ ctl expect live == 1\n" in text


def test_only_a_lesson_stops_at_a_full_screen_but_every_discussion_waits(command):
    script = "say Text.\n" * 40 + 'ask "Why?"\nask "Which?" --right This --wrong That\n'
    first, second, _ = read_at_terminal(command(script))
    assert first.count("Text.") == 40 and "Why?" in first and "Which?" in second


def test_a_claim_about_two_facts_is_answered_with_both(command):
    claim = "leader:t-0 == controller"
    text = run(command(LESSON + f'ask "True or false?" {claim}\nexpect lost:t == 0\n')).stdout
    assert "A: False. The leader of t-0 is broker 2. The controller is broker 3.\n" in text
