"""A load goes on through what would stall or end a plain librdkafka 2.0 client."""


def expect_more_acks(lab, topic):
    lab.expect(f"acked:{topic} above {int(lab.get(f'acked:{topic}')) + 20} within 20s")


def test_a_producer_that_has_given_up_is_replaced(lab):
    lab.up("--brokers 1")
    lab.ctl("topic create t")
    lab.ctl("load start t --idempotence on --timeout 1m")
    lab.ctl("restart 1")  # The broker keeps what it knows of the producer so far,
    expect_more_acks(lab, "t")
    lab.ctl("powercut 1")  # and forgets the rest.
    lab.ctl("start 1")
    lab.expect("failed:t above 0 within 20s")
    expect_more_acks(lab, "t")
    (event,) = [each for each in lab.events() if each["kind"] == "writer-replaced"]
    assert "OUT_OF_ORDER_SEQUENCE_NUMBER at broker 1" in event["text"]
    assert event["facts"] == {"leader": 1}


def test_waiting_writes_outlast_a_broker_that_denies_the_topic(lab):
    lab.up("--set zookeeper.session.timeout.ms=1500")
    lab.ctl("topic create t --assignment 3")
    lab.ctl("load start t --idempotence on --timeout 1m")
    lab.ctl("stop 2")
    lab.ctl("isolate 3 --from clients")
    lab.ctl("cut 1 2 --one-way")  # The controller cannot tell it of any topic.
    lab.expect("controller is 1 for 1session")
    waiting = lab.status()["loads"][0]["sent"]
    lab.ctl("start 2")
    lab.expect("failed:t above 0 within 30s")  # New writes are refused at once.
    lab.ctl("heal")
    expect_more_acks(lab, "t")
    lab.ctl("load stop")
    assert lab.ctl("consume t").stdout.split()[:waiting] == [str(n + 1) for n in range(waiting)]
