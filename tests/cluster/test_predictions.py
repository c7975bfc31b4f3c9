"""Predictions: multiple choice, the score, and the review of wrong ones."""

import json
import os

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
        for asked, prediction in enumerate(predictions):
            wait_for(lambda n=asked: terminal.text().count("Type your prediction") > n, seconds=60)
            terminal.type(prediction + "\r")
        assert terminal.finish() == 0
        return terminal.text()

    yield play
    for terminal in terminals:
        terminal.close()


def test_a_quiz_understands_words_asks_again_and_ends_with_a_score(quiz, predict):
    text = predict(["run", quiz, "--sim"], "A)", "not 1", "broker two", "3 and 2", "", "none")
    assert "   a) A majority\n   b) The whole ISR\nType your prediction (a or b)" in text
    assert "The answer is b) The whole ISR. Nobody else is waited for. You said 'A)'." in text
    assert text.index("The answer is b)") < text.index("ctl up")
    assert text.index("The answer is a) Broker 1.") > text.index("ctl kill 1")
    assert "'not 1' was not understood." in text and text.count("You were right.") == 3
    assert text.endswith("Your score: 3 of 4 right. Not marked: 1 question.\n")


def test_json_has_the_choices_and_a_score_only_after_a_prediction(quiz):
    def lines(*words, stdin=None):
        result = run([BIN / "ctl", "run", quiz, "--sim", "--json", *words], stdin=stdin)
        return [json.loads(line) for line in result.stdout.splitlines()]

    plain = lines()
    assert plain[1]["choices"] == ["A majority", "The whole ISR"]
    assert plain[2]["answer"] == {"asked_at": 2, "value": "b", "prediction": None, "right": None}
    assert not any("score" in line for line in plain)
    score = lines("--present", stdin="b\n")[-2]["score"]
    assert score == {"right": 1, "predicted": 1, "asked": 5}
