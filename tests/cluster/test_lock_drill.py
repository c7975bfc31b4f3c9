"""`ctl drill --lock`, with the starter and with the ways in which a student may change it."""

import sys

from harness import BIN, run
from starters import drill, starter

CZXID = 'zookeeper.exists(f"/lock/{lock.node}").czxid'
FENCED = {"token = 1\n": f"token = {CZXID}\n"}
FOR_EACH_WRITE = FENCED | {
    "        time.sleep(0.1)\n": f"""        lock.release()
        time.sleep(0.1)
        lock = zookeeper.Lock("/lock")
        lock.acquire()
        token = {CZXID}
"""
}


def test_the_starter_lets_a_deposed_holder_write():
    result = drill("--only", "crash", *starter("lock"), status=1)
    assert (result["safety"], result["progress"]) == (False, True)
    assert "czxid" in result["reasons"][0]


def test_the_czxid_as_a_token_passes_every_fault():
    result = drill(*starter("lock", FENCED), status=0)
    refused = {each["name"]: each["refused"] for each in result["spells"] if each["fault"]}
    assert set(refused) == {"crash", "pause", "isolate", "outage"}
    assert refused["crash"] > 0 and refused["pause"] > 0 and refused["isolate"] > 0


def test_a_lock_that_is_taken_for_each_write_passes_too():
    assert drill("--only", "pause", *starter("lock", FOR_EACH_WRITE), status=0)["safety"]


def test_the_time_of_day_is_no_token():
    changes = {"print(token,": "print(time.time_ns(),"}
    assert not drill("--only", "isolate", *starter("lock", changes), status=1)["safety"]


def test_a_program_that_takes_no_lock_is_unsafe():
    program = "import time\nwhile True: print(time.time_ns(), flush=True); time.sleep(0.1)"
    words = ["--lock", "--", sys.executable, "-c", program]
    assert not drill("--only", "isolate", *words, status=1)["safety"]


def test_a_token_that_falls_makes_no_progress():
    changes = {"token = 1\n": f"token = 10**6 - {CZXID}\n"}
    result = drill("--only", "crash", "--patience", "8s", *starter("lock", changes), status=1)
    assert not result["progress"] and "refused every write" in result["reasons"][0]


def test_other_text_and_an_early_end_are_named():
    assert not drill(*starter("lock", {"print(token,": "print('I lead',"}), status=1)["format"]
    result = drill("--lock", "--", sys.executable, "-c", "exit(3)", status=1)
    assert "status 3" in result["reasons"][0]
    result = run([BIN / "ctl", "drill", "--lock", "--mode", "kraft", "--", "true"], status=2)
    assert "no registry" in result.stderr
