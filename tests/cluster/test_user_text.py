"""What users write stays text: in a lab's path, and on its way to a terminal."""

import os

import pytest
import raw
from harness import BIN, Lab, free_port, run

NAMES = {
    "comma": "Smith, Jo,",
    "properties": " a=b:c#d!e\\u00\\ ",
    "shell": 'it\'s "$HOME" `x` *;{}%s',
    "non-ASCII": "läb\u00a0実験\u202e",
    "control": "a\nb\tc\r",
    "long": "/".join(["n" * 250] * 12),
}
STORY = """up --timing fast
topic create t --assignment 2:3
load start t
powercut 2
start 2
load stop
expect lost:t is 0
"""


@pytest.mark.parametrize("kind", NAMES)
def test_a_lab_works_in_any_folder(tmp_path, kind):
    lab = Lab(tmp_path / NAMES[kind] / NAMES[kind][:200])
    try:
        lab.up("--brokers 2")
        lab.ctl("topic create t")
        lab.ctl("produce t kept")
        lab.ctl("down")
        lab.ctl("up")
        assert lab.ctl("consume t").stdout == "kept\n"
        assert [each["brokers_running"] for each in lab.json("labs") if each["current"]] == [2]
        assert len(list(lab.folder.glob("broker-*/data/t-0"))) == 2
    finally:
        lab.clear_away()


def test_a_throwaway_lab_works_in_any_folder(tmp_path):
    scratch = tmp_path.joinpath(*NAMES.values(), os.fsdecode(b"caf\xe9"))
    scratch.mkdir(parents=True)
    (tmp_path / "s.lab").write_text(STORY)
    run([BIN / "ctl", "run", tmp_path / "s.lab"], env=os.environ | {"TMPDIR": str(scratch)})
    assert not list(scratch.iterdir())


def test_a_comma_after_the_labs_folder_still_separates_two_log_folders(lab):
    lab.up("--brokers 1")
    lab.spawn(lab.by_hand(2, f"127.0.0.1:{free_port()}", f"{lab.folder}/a,{lab.folder}/b"))
    lab.expect("live has 2 within 20s")
    assert (lab.folder / "a/meta.properties").exists() and not (lab.folder / "b").exists()


MARKS = "\u061c\u200e\u200f\u2028\u2029\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
ESCAPED = r"\xe2\x80\xae"


def shown(result):
    text = result.stdout + result.stderr
    assert not set(text) & set(MARKS), text
    return text


def test_no_mark_of_direction_reaches_the_terminal(lab):
    name = "a\u202eb"
    lab.up("--brokers 1", f"--set broker.rack={name}")
    lab.ctl("topic create t")
    lab.ctl("produce t", f"שלום{MARKS}\U0001f469\u200d\U0001f4bb", "--key", name)
    lab.kcat("-G", name, "t", "-e", "-o", "beginning", "-X", f"client.id={name}")
    raw.exchange(lab, 1, raw.sized(b"\x7f\x00\x00\x00\x00\x00\x00\x07" + raw.string(name)))
    for line in ("consume t", "status", "group list", f"group describe {name}", "events", "logs 1"):
        assert ESCAPED in shown(lab.ctl(line)), line
    assert ESCAPED in shown(lab.ctl("registry get /brokers/ids/1"))
    assert ESCAPED in shown(lab.ctl("topic create", name, status=None))
    consumed = shown(lab.ctl("consume t"))
    assert "שלום" in consumed and "\U0001f469\u200d\U0001f4bb" in consumed
    assert lab.json("consume t")["key"] == name  # JSON has it as \u202e.
    shown(lab.ctl("consume t --json"))


def test_a_script_may_have_marks_of_direction_and_shows_them_escaped(lab):
    text = shown(lab.script("section a\u202eb\nsay c\u202ed\n"))
    assert f"a{ESCAPED}b" in text and f"c{ESCAPED}d" in text
