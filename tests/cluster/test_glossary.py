"""`ctl glossary`, and the page of the manual that is its source."""

import json
import re

import pytest
from harness import BIN, ROOT, run


def glossary(*words, status=0):
    return run([BIN / "ctl", "glossary", *words], status=status)


def test_the_command_has_every_entry_of_the_page_in_alphabetical_order():
    page = (ROOT / "docs/glossary.md").read_text()
    entries = json.loads(glossary("--json").stdout)
    terms = [entry["term"] for entry in entries]
    assert terms == re.findall(r"^## (.*)", page, re.MULTILINE) == sorted(terms, key=str.lower)
    for entry in entries:
        assert f"## {entry['term']} {entry['meaning']} - " in " ".join(page.split())


def test_the_list_fits_a_small_terminal():
    lines = glossary().stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) < 80
    assert "high watermark, " in " ".join(lines)


@pytest.mark.parametrize(
    ("typed", "term"),
    [
        ("isr", "ISR"),
        ("in-sync replicas", "ISR"),
        ("in-sync replica", "ISR"),
        ("kafka", "Kafka"),
        ("assignment", "assignment"),
        ("messages", "record"),
        ("generation", "generation"),
        ("leader election", "election"),
        ("log end offset", "log end"),
        ("High Water Mark?", "high watermark"),
        ("hw", "high watermark"),
        ("partitions", "partition"),
        ("acks=all", "acks"),
        ("elected", "election"),
        ("leader epoch", "leader epoch"),
    ],
)
def test_a_word_is_found_as_a_student_would_type_it(typed, term):
    lines = glossary(*typed.split()).stdout.splitlines()
    assert lines[0] == term and "ctl course start " in lines[-1]


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("partiton", "Did you mean 'partition'?"),
        ("preferred", "'preferred election' or 'preferred leader'"),
        ("topic partition", "Did you mean 'partition' or 'topic'?"),
        ("high watermrk", "Did you mean 'high watermark'?"),
        ("clean", "no entry for 'clean'.\n"),
        ("", "To list its words: ctl glossary"),
        ("\x1b[2Jbanana", r"\x1b[2Jbanana"),
    ],
)
def test_an_unknown_word_gets_advice(typed, advice):
    assert advice in glossary(typed, status=2).stderr
