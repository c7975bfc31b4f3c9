"""Predictions: multiple choice, the score, and the review of wrong ones."""

import json
import os
import re

import pytest
from harness import BIN, run, wait_for
from terminal import Terminal

QUIZ = """lesson "A quiz"
ask "What does acks=all wait for?" --wrong "A majority" --right "The whole ISR" \\
  --because "Nobody else is waited for."
up --controller 3
topic create t --assignment 1:2:3
section The crash
ask "Who will lead?" leader:t-0
ask "What will the ISR be?" isr:t-0
ask "Which replica is first?" --right "Broker 1" --wrong "Broker 2" --after-expect
kill 1
expect leader:t-0 == 2 within 30session
section The damage
ask "How many records are lost?" lost:t
expect lost:t == 0
"""


@pytest.fixture
def quiz(tmp_path):
    (tmp_path / "quiz.lab").write_text(QUIZ)
    return tmp_path / "quiz.lab"


@pytest.fixture
def predict():
    """Runs ctl at a terminal, types one prediction at each request, and returns all that showed."""
    terminals = []

    def play(words, *predictions):
        terminal = Terminal([BIN / "ctl", *words], dict(os.environ))
        terminals.append(terminal)
        left, replies = list(predictions), 0

        def new_prompts():
            return re.findall("Type your prediction|Enter goes on", terminal.text())[replies:]

        while (
            wait_for(lambda: new_prompts() or terminal.child.poll() is not None, seconds=60)
            is not True
        ):
            terminal.type((left.pop(0) if new_prompts()[0].startswith("Type") else "") + "\r")
            replies += 1
        assert not left
        assert terminal.finish() == 0
        return terminal.text()

    yield play
    for terminal in terminals:
        terminal.close()


def test_a_quiz_understands_words_asks_again_and_ends_with_a_score(quiz, predict):
    text = predict(["run", quiz, "--sim"], "A)", "not 1", "99", "broker two", "3 and 2", "", "none")
    assert "   a) A majority\n   b) The whole ISR\nType your prediction (a or b)" in text
    assert "The answer is b) The whole ISR. Nobody else is waited for. You said 'A)'." in text
    assert text.index("The answer is b)") < text.index("ctl up")
    assert text.index("The answer is a) Broker 1.") > text.index("ctl kill 1")
    assert "'not 1' was not understood." in text and text.count("You were right.") == 3
    assert "'99' is not possible. The ids are 1, 2 and 3." in text
    assert text.splitlines()[-2:] == [
        "Your score: 3 of 4 right. Not marked: 1 question.",
        "To try 1 wrong prediction again: ctl course review",
    ]


def test_json_has_the_choices_and_a_score_only_after_a_prediction(quiz):
    def lines(*words, stdin=None):
        result = run([BIN / "ctl", "run", quiz, "--sim", "--json", *words], stdin=stdin)
        return [json.loads(line) for line in result.stdout.splitlines()]

    plain = lines()
    assert plain[1]["choices"] == ["A majority", "The whole ISR"]
    assert plain[2]["answer"] == {"asked_at": 2, "value": "b", "prediction": None, "right": None}
    assert not any("score" in line for line in plain)
    score = lines("--present", "--timing", "fast", stdin="b\n")[-2]["score"]
    assert score == {"right": 1, "predicted": 1, "asked": 5}


def offer():
    return run([BIN / "ctl", "course"]).stdout.partition("To try ")[2].partition(" again")[0]


def test_wrong_predictions_are_asked_again_until_they_are_right(quiz, predict, tmp_path):
    old_progress = "brokerlab-progress 1\ndone failover\nstarted lose-a-write\n"
    state = tmp_path / "state" / "brokerlab"
    state.mkdir(parents=True)
    (state / "progress").write_text(old_progress)
    text = predict(["run", quiz, "--sim"], "a", "2", "2,3", "a", "one")
    assert "ctl course review" in text and offer() == "2 wrong predictions"

    quiz.write_text(QUIZ.replace("up --", "say A week later, there is a new line.\nup --"))
    text = predict(["run", quiz, "--sim", "--review"], "b", "")
    assert "Who will lead?" not in text and "1 of 1 right. Not marked: 1 question." in text
    assert offer() == "1 wrong prediction"
    assert (
        "kraft mode" in run([BIN / "ctl", "run", quiz, "--review", "--mode=kraft"], status=1).stderr
    )

    text = predict(["course", "review", "--timing", "fast"], "no records")
    assert "acks=all" not in text and "You were right." in text and offer() == ""
    assert "no wrong prediction" in run([BIN / "ctl", "course", "review"]).stdout
    assert (state / "progress").read_text().startswith(old_progress)


def test_a_lesson_that_is_gone_or_a_newer_file_stops_nothing(quiz, predict, tmp_path):
    quiz.write_text('lesson "Short"\nask "Which?" --right "This" --wrong "That"\n')
    predict(["run", quiz, "--sim"], "that")
    assert offer() == "1 wrong prediction"
    quiz.rename(tmp_path / "moved.lab")
    assert offer() == ""
    stored = tmp_path / "state" / "brokerlab" / "predictions"
    stored.write_text("brokerlab-predictions 2\n")
    assert "are not saved" in predict(["run", tmp_path / "moved.lab", "--sim"], "that")
    assert stored.read_text() == "brokerlab-predictions 2\n"
