"""`ctl drill --processor`, with the starter and with the ways in which a student may change it."""

import pytest
from starters import TRANSACTIONAL_PROCESSOR, drill, starter

COMMIT = "consumer.commit(asynchronous=False)"
OFFSETS_OUTSIDE = TRANSACTIONAL_PROCESSOR | {"producer.flush()": "producer.commit_transaction()"}
del OFFSETS_OUTSIDE[COMMIT]
OFFSETS_FIRST = {
    f"    {COMMIT}\n": "",
    "        process(batch)": f"        {COMMIT}; process(batch)",
}
UNCOMMITTED_INPUT = {
    '"group.id": group': '"group.id": group, "isolation.level": "read_uncommitted"'
}


@pytest.mark.parametrize(
    ("changes", "fault", "reason"),
    [
        ({}, "uncommitted", "in one transaction"),
        (OFFSETS_OUTSIDE, "uncommitted", "in one transaction"),
        (OFFSETS_FIRST, "unwritten", "It skipped"),
        (UNCOMMITTED_INPUT, "aborted", "which was aborted"),
    ],
    ids=["starter", "offsets-outside", "offsets-first", "uncommitted-input"],
)
def test_each_usual_mistake_is_unsafe(changes, fault, reason):
    result = drill("--only", fault, *starter("processor", changes), status=1)
    assert (result["safety"], result["progress"]) == (False, True)
    assert reason in result["reasons"][0]


def test_one_transaction_for_copies_and_offsets_passes_every_fault():
    result = drill(*starter("processor", TRANSACTIONAL_PROCESSOR), status=0)
    assert len([each for each in result["spells"] if each["fault"]]) == 6
    assert result["processed"] == result["given"]


def test_a_new_transactional_id_at_each_start_stalls_the_readers():
    changes = TRANSACTIONAL_PROCESSOR | {"import sys": "import os, sys"}
    words = starter("processor", changes | {'"copy"': "str(os.getpid())"})
    result = drill("--only", "open", "--patience", "12s", *words, status=1)
    assert result["spells"][-1]["name"] == "calm after open"
    assert not result["progress"] and "same transactional.id" in result["reasons"][0]


def test_a_value_with_other_text_is_named():
    words = starter("processor", {"output, message": "output, b'copy of ' + message"})
    assert "It wrote the value" in drill(*words, status=1)["reasons"][0]
