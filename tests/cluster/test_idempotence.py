"""A write whose reply is lost is sent again. Only a producer id tells a broker that it has it."""

import pytest
import raw
from harness import wait_for

OUT_OF_ORDER_SEQUENCE_NUMBER, INVALID_PRODUCER_EPOCH = 45, 47


def send(lab, broker, sequence, epoch=0, acks=-1, topic="ftest"):
    """Producer 7 writes its sequence number. Returns the error code and the offset."""
    batch = raw.batch(raw.record(b"%d" % sequence), producer=(7, epoch, sequence))
    return raw.produce(lab, broker, topic, 0, batch, acks)


def values(lab, topic="ftest"):
    return lab.kcat("-C", "-t", topic, "-p", "0", "-e", "-q").stdout.split()


@pytest.mark.parametrize("fault", ["hangup", "kill"])
@pytest.mark.parametrize(("idempotence", "copies"), [("off", 2), ("on", 1)])
def test_a_retry_after_a_lost_reply(cluster, fault, idempotence, copies):
    cluster.ctl(f"trap 2 Produce {fault} --after")
    cluster.ctl(f"produce ftest once --partition 1 --idempotence {idempotence} --timeout 60s")
    cluster.expect(f"readable:ftest == {copies} within 20s")
    assert cluster.get("leader:ftest-1") == ("3" if fault == "kill" else "2")
    audit = cluster.json("audit ftest")
    assert (audit["acked"], audit["lost"], audit["duplicated"]) == (1, 0, copies - 1)


def test_the_last_five_batches_are_known_and_gaps_and_old_epochs_refused(cluster):
    assert [send(cluster, 1, n) for n in range(7)] == [(0, n) for n in range(7)]
    assert [send(cluster, 1, n) for n in range(2, 7)] == [(0, n) for n in range(2, 7)]
    assert send(cluster, 1, 1)[0] == OUT_OF_ORDER_SEQUENCE_NUMBER
    assert send(cluster, 1, 8)[0] == OUT_OF_ORDER_SEQUENCE_NUMBER
    assert send(cluster, 1, 7, epoch=1)[0] == OUT_OF_ORDER_SEQUENCE_NUMBER
    assert send(cluster, 1, 0, epoch=1) == (0, 7)
    assert send(cluster, 1, 7)[0] == INVALID_PRODUCER_EPOCH
    assert values(cluster) == list("01234560")


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_sequences_survive_a_restart_with_and_without_a_snapshot(lab, end):
    lab.up("--brokers 1")
    lab.ctl("topic create ftest --config segment.bytes=150")
    for sequence in range(5):
        send(lab, 1, sequence)
    lab.ctl(f"{end} 1")
    lab.ctl("start 1")
    lab.expect("serving:ftest-0 == yes within 20s")
    assert send(lab, 1, 4) == (0, 4)
    assert send(lab, 1, 6)[0] == OUT_OF_ORDER_SEQUENCE_NUMBER
    assert send(lab, 1, 5) == (0, 5)
    assert values(lab) == list("012345")


def test_a_batch_that_was_truncated_away_is_no_duplicate(cluster):
    cluster.ctl("topic create t --assignment 2:3 --config segment.bytes=100")
    assert send(cluster, 2, 0, topic="t") == (0, 0)
    cluster.ctl("isolate 2 --from peers")
    for sequence in (1, 2):
        assert send(cluster, 2, sequence, acks=1, topic="t") == (0, sequence)
    cluster.ctl("kill 2")
    cluster.expect("leader:t-0 == 3 within 20s")
    cluster.ctl("heal")
    cluster.ctl("produce t other --timeout 60s")
    cluster.ctl("start 2")
    cluster.expect("isr:t-0 has 2 within 20s")
    cluster.ctl("elect preferred t-0")
    cluster.expect("leader:t-0@2 == 2 within 20s")
    assert send(cluster, 2, 0, topic="t") == (0, 0)
    assert send(cluster, 2, 1, topic="t") == (0, 2)
    assert values(cluster, "t") == ["0", "other", "1"]


def test_producer_ids_never_repeat_across_brokers_and_controllers(cluster):
    def new_id(broker):
        frame = raw.request(22, 0, b"\xff\xff" + bytes(4))

        def ask():
            reply = raw.exchange(cluster, broker, frame)
            return reply[4:6] == bytes(2) and reply[6:14]

        return wait_for(ask, "a producer id")

    ids = [new_id(broker) for broker in (1, 2, 3, 1)]
    cluster.ctl("restart 1")
    cluster.ctl("restart 2")
    ids += [new_id(broker) for broker in (1, 2, 3)]
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize(("check_ms", "is_forgotten"), [(600_000, False), (20, True)])
def test_a_producer_with_no_timestamps_is_forgotten_only_at_its_own_check(
    lab, check_ms, is_forgotten
):
    lab.up(f"--brokers 1 --set producer.id.expiration.check.interval.ms={check_ms}")
    lab.ctl("topic create ftest")
    assert send(lab, 1, 0) == (0, 0)
    lab.expect("live == 1 for 1.2s")  # Retention has been applied twice by now.
    assert send(lab, 1, 0) == (0, 1 if is_forgotten else 0)
