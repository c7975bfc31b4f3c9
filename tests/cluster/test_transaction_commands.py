"""Transactions as ctl writes, reads, audits and explains them."""

import pytest
from harness import run
from stories import BACK_ENDS, play

SMALL = "--set transaction.state.log.num.partitions=1 --set offsets.topic.num.partitions=1"
UP = f"""up --timing fast {SMALL}
topic create t --assignment 1:2:3,2:3:1
"""
MODES = pytest.mark.parametrize("mode", ["zookeeper", "kraft"])


@BACK_ENDS
@MODES
def test_only_committed_records_before_the_first_open_one_are_read(tmp_path, words, mode):
    story = """produce t kept-1 kept-2 --transactional-id a
produce t dropped-1 dropped-2 --transactional-id a --producer same --end abort
produce t plain-1 --partition 0
produce t undecided --partition 0 --transactional-id a --producer same --end open
produce t plain-2 --partition 0
expect read-committed:t == 3 within 5session
expect aborted:t == 2 within 5session
expect open:t == 1
expect readable:t == 7
expect lso:t-0 == 5
expect lost:t == 0
expect torn:t == 0
expect transaction:a == Ongoing
expect transaction:b == none
say BEGIN
consume t --isolation read_committed
say MIDDLE
consume t
say END
audit t
replicas t-0
"""
    shown = play(tmp_path, UP + story, "--mode", mode, *words)
    values = {"kept-1", "kept-2", "plain-1", "dropped-1", "dropped-2", "undecided", "plain-2"}
    committed, everything = shown.split("BEGIN")[1].split("END")[0].split("MIDDLE")
    assert values & set(committed.split()) == {"kept-1", "kept-2", "plain-1"}
    assert values <= set(everything.split())
    assert "An open transaction holds back the rest of t-0" in shown
    assert "held back 1" in shown and "<COMMIT>" in shown and "<ABORT>" in shown


@BACK_ENDS
def test_a_group_that_has_read_up_to_a_marker_has_no_lag(tmp_path, words):
    story = """produce t a b --transactional-id a
expect read-committed:t == 2 within 5session
consume t --group g --isolation read_committed --timeout 20session
expect consumed:g == 2
expect lag:g == 0
"""
    play(tmp_path, UP + story, *words)


@BACK_ENDS
def test_why_names_the_transaction_that_a_group_waits_for(tmp_path, words):
    story = """produce t a b
consume t --group g --timeout 20session
produce t c --partition 1 --transactional-id shop --end open
why group:g
"""
    shown = play(tmp_path, UP + story, *words)
    assert "cannot read t-1 from offset 1 on" in shown and "transactional id 'shop'" in shown


@BACK_ENDS
def test_why_tells_a_timeout_from_a_successor(tmp_path, words):
    story = """produce t a --transactional-id slow --end open --transaction-timeout 0.5session
expect aborted:t == 1 within 10session
fails transaction commit slow
why transaction:slow
say NEXT
produce t b --transactional-id twin
produce t c --transactional-id twin
fails PRODUCER_FENCED produce t d --transactional-id twin --producer zombie
why transaction:twin
"""
    timed_out, replaced = play(tmp_path, UP + story, *words).split("NEXT")
    assert "'slow' in epoch 0 is fenced" in timed_out and "has been open for more" in timed_out
    assert "'twin' in epoch 0 is fenced" in replaced and "has been open for more" not in replaced


@BACK_ENDS
def test_the_audit_finds_a_transaction_that_a_lost_disk_has_torn(tmp_path, words):
    story = """topic create single --assignment 2,3
produce single debit --partition 0 --transactional-id bank --end open
produce single credit --partition 1 --transactional-id bank --producer same
expect read-committed:single == 2 within 5session
expect torn:single == 0
stop 3
wipe 3
start 3
expect torn:single == 1 within 10session
audit single
why single-1
"""
    audit, why = play(tmp_path, UP + story, *words).split("why single-1")
    for shown in (audit, why):
        assert "is torn. Committed: 'debit'. Lost or aborted: 'credit'." in shown


@BACK_ENDS
def test_a_producer_whose_write_has_failed_can_only_abort(tmp_path, words):
    story = """topic create strict --assignment 1 --config max.message.bytes=150
produce strict a --transactional-id shop --end open
fails MESSAGE_TOO_LARGE produce strict --count 50 --transactional-id shop --producer same
fails transaction commit shop
transaction abort shop
expect aborted:strict == 1 within 5session
expect failed:strict == 50
"""
    assert "can neither write nor commit" in play(tmp_path, UP + story, *words)


@BACK_ENDS
@MODES
def test_a_transactional_load_goes_on_after_its_coordinator_dies(tmp_path, words, mode):
    story = """load start t --transactional-id load --isolation read_committed --timeout 20session
expect read-committed:t > 10 within 30session
kill txn-coordinator:load
settle
let before = get readable:t
expect read-committed:t > $before within 50session
load stop
expect open:t == 0 within 20session
expect torn:t == 0
expect lost:t == 0
expect duplicated:t == 0
"""
    play(tmp_path, UP + story, "--mode", mode, *words)


@BACK_ENDS
def test_a_load_that_is_fenced_starts_a_new_producer(tmp_path, words):
    story = """load start t --transactional-id load
expect read-committed:t > 10 within 30session
try produce t intruder --transactional-id load
let before = get readable:t
expect read-committed:t > $before within 50session
load stop
expect torn:t == 0
"""
    play(tmp_path, UP + story, *words)


@BACK_ENDS
def test_a_load_starts_and_waits_while_it_has_no_coordinator(tmp_path, words):
    story = """kill 3
settle
load start t --transactional-id load
expect acked:t == 0
start 3
expect read-committed:t > 0 within 50session
"""
    play(tmp_path, UP + story, *words)


@BACK_ENDS
def test_a_consumer_continues_where_a_copy_has_committed(tmp_path, words):
    story = """topic create out --assignment 3:1:2
produce t --count 4
copy t out --group g --guarantee exactly-once --timeout 10session
produce t --count 2
copy t out --group g --guarantee exactly-once --crash
fails transaction commit g
copy t out --group g --guarantee exactly-once
expect read-committed:out == 6 within 5session
expect lag:g == 0
expect reread:g == 2
consume t --group g --timeout 20session
expect reread:g == 2
"""
    play(tmp_path, UP + story, *words)


def test_compaction_of_aborted_records_is_no_alarm_in_the_simulator(tmp_path):
    story = """topic create c --assignment 1:2:3 --config cleanup.policy=compact \\
  --config segment.ms=100 --config delete.retention.ms=1 --config min.cleanable.dirty.ratio=0
produce c a --key kept --transactional-id a
produce c b --key dropped --transactional-id a --end abort
wait 2session
produce c c --key next
wait 5session
produce c d --key last
expect aborted:c == 0 within 30session
wait 10session
expect read-committed:c == 3
expect lost:c == 0
"""
    play(tmp_path, UP + story, "--sim")


def test_the_audit_knows_the_transactions_of_an_outside_client(lab):
    lab.up(SMALL)
    lab.ctl("topic create t --assignment 1:2:3")
    program = """import sys, confluent_kafka
producer = confluent_kafka.Producer({"bootstrap.servers": sys.argv[1], "transactional.id": "app"})
producer.init_transactions()
for end in (producer.abort_transaction, producer.commit_transaction, lambda: None):
    producer.begin_transaction()
    producer.produce("t", "the same value")
    producer.flush()
    end()
"""
    run(["/usr/bin/python3", "-c", program, lab.ctl("bootstrap").stdout.strip()])
    audit = lab.json("audit t")
    assert audit["transactions"] == {
        "committed": 1,
        "aborted": 1,
        "open": 1,
        "held_back": 0,
        "read_committed": 1,
        "torn": None,
        "torn_at_least": 0,
    }
    assert (audit["readable"], audit["outside_acked"], audit["lost"]) == (3, 3, 0)
    assert lab.get("duplicated:t") == "0"
    assert "transactional id 'app'" in " ".join(lab.ctl("why t").stdout.split())


def test_one_broker_has_transactions_and_status_stays_short(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    assert lab.json("produce t a --transactional-id a --timeout 20session")["transaction"][
        "state"
    ] == ("committed")
    assert "49 partitions of __transaction_state" in lab.ctl("status").stdout
    events = [each for each in lab.events() if each.get("topic") == "__transaction_state"]
    assert "producer-initialized" in {each["kind"] for each in events}
    assert len({each["partition"] for each in events}) == 1
    assert [each["state"] for each in lab.json("transaction list")["transactions"]] == [
        "CompleteCommit"
    ]


def test_what_makes_no_sense_is_refused_with_the_next_step(lab):
    lab.up(SMALL)
    lab.ctl("topic create t")
    for line, advice in {
        "produce t a --end open": "Add a --transactional-id",
        "produce t a --transactional-id a --acks 1": "Leave out --acks",
        "produce t a --transactional-id a --to 1": "do not apply",
        "produce t a --transactional-id a/b": "letters, digits",
        "load start t --transaction-timeout 1s": "needs a --transactional-id",
        "copy t t": "two different topics",
    }.items():
        assert advice in lab.refused(line, status=2)
    assert "started no producer" in lab.refused("transaction commit a")
    for command in ("produce t a", "load start t"):
        line = f"{command} --transactional-id a --transaction-timeout 1h"
        assert "transaction.max.timeout.ms" in lab.refused(line)
    lab.ctl("produce t a --transactional-id a")
    assert "no open transaction" in lab.refused("transaction abort a")
    assert "no zombie" in " ".join(lab.refused("transaction commit a --zombie").split())
    assert "transaction list" in lab.refused("why transaction:b")
    (lab.folder / "clients/producers/a.properties").write_text("version=9\n")
    assert "Delete it" in lab.refused("transaction commit a")
