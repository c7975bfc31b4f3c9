"""What a broker makes of the files that a crash has left it."""

from pathlib import Path

import pytest

SEGMENT = "t-0/00000000000000000000.log"


def killed_with_three_batches(lab, *options):
    lab.up(*options)
    lab.ctl("topic create t --assignment", lab.get("all").replace(",", ":"))
    for value in "abc":
        lab.kcat("-P", "-t", "t", stdin=value)
    folder = Path(lab.broker(1)["log_dir"])
    lab.ctl("kill 1")
    return folder


def values(lab):
    return lab.kcat("-C", "-t", "t", "-e", "-q", "-X", "fetch.wait.max.ms=10").stdout.split()


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        (lambda data: data[:-1], ["a", "b"]),
        (lambda data: data + data[:30], ["a", "b", "c"]),
        (lambda data: data + bytes(4096), ["a", "b", "c"]),
        (lambda data: data[:130] + b"\xaa" + data[131:], ["a"]),
    ],
    ids=["cut short", "half a header", "zeros", "a changed byte"],
)
def test_a_log_is_cut_at_its_first_bad_batch_and_goes_on(lab, damage, kept):
    segment = killed_with_three_batches(lab, "--brokers 1") / SEGMENT
    segment.write_bytes(damage(segment.read_bytes()))
    lab.ctl("start 1")
    lab.ctl("produce t d")
    assert values(lab) == [*kept, "d"]
    [event] = [event for event in lab.events() if event["kind"] == "log-recovered"]
    assert event["facts"]["log_end"] == len(kept)


def test_a_replica_copies_back_what_recovery_has_cut(lab):
    segment = killed_with_three_batches(lab, "--controller 2") / SEGMENT
    whole = segment.read_bytes()
    segment.write_bytes(whole[:100])
    lab.ctl("start 1")
    lab.ctl("settle")
    lab.expect("isr:t-0 == 1,2,3 within 20s")
    assert segment.read_bytes() == whole


def test_damaged_checkpoints_and_indexes_cost_no_record(lab):
    folder = killed_with_three_batches(lab, "--brokers 1")
    lab.ctl("start 1")
    lab.ctl("down")
    damaged = [*folder.rglob("*-checkpoint"), *folder.rglob("*index")]
    assert len(damaged) >= 4
    for path in damaged:
        path.write_bytes(b"\x7fnonsense")
    lab.ctl("up")
    lab.expect("readable:t == 3 within 20s")
    assert values(lab) == ["a", "b", "c"]
    assert "replication-offset-checkpoint is damaged" in lab.ctl("logs 1").stdout


def flip_a_bit(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)


def test_a_leader_halts_at_a_damaged_old_segment_and_gets_a_sound_copy(lab):
    folder = killed_with_three_batches(lab, "--controller 2 --set log.segment.bytes=100")
    lab.ctl("start 1")
    lab.expect("isr:t-0 == 1,2,3 within 20s")
    lab.ctl("stop 1")
    whole = (folder / SEGMENT).read_bytes()
    flip_a_bit(folder / SEGMENT, -2)  # The value "a".
    lab.ctl("start 1")
    lab.expect("isr:t-0 == 1,2,3 within 20s")
    lab.ctl("elect preferred")
    assert values(lab) == ["a", "b", "c"]
    [halt] = [event for event in lab.events() if event["kind"] == "broker-halted"]
    assert f"{SEGMENT} is damaged near byte 0" in halt["text"]
    lab.ctl("start 1")
    lab.expect("isr:t-0 == 1,2,3 within 20s")
    assert (folder / SEGMENT).read_bytes() == whole


def test_a_clean_stop_does_not_vouch_for_a_changed_offset_or_digit(lab):
    folder = killed_with_three_batches(lab, "--brokers 1")
    lab.ctl("start 1")
    lab.ctl("down")
    flip_a_bit(folder / SEGMENT, (folder / SEGMENT).stat().st_size // 3 * 2 + 6)  # 2 becomes 258.
    flip_a_bit(folder / "log-start-offset-checkpoint", -2)  # 0 becomes 1.
    lab.ctl("up")
    lab.expect("readable:t == 2 within 20s")
    assert values(lab) == ["a", "b"]
    log = lab.ctl("logs 1").stdout
    assert f"{SEGMENT} is torn or damaged" in log
    assert "log-start-offset-checkpoint is damaged" in log


def test_a_flipped_bit_in_the_registry_is_refused_by_name(lab):
    killed_with_three_batches(lab, "--brokers 1")
    lab.ctl("down")
    [log] = lab.folder.glob("shm/*/log.*")
    at = log.read_bytes().index(b'"isr"')
    flip_a_bit(log, at)
    assert f"{log} is damaged" in lab.refused("up")
    flip_a_bit(log, at)
    lab.ctl("up")
    assert values(lab) == ["a", "b", "c"]
