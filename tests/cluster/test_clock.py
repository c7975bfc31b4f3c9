"""freeze, thaw, step and speed, on live brokers."""

import time

from harness import wait_for


def let_real_time_pass():
    """More than a session and one and a half lag limits: that nothing happens is the test."""
    time.sleep(1.7)


def test_while_frozen_no_session_ends_and_no_replica_falls_out(cluster):
    cluster.ctl("freeze")
    cluster.ctl("cut 2 1")
    cluster.ctl("kill 3")
    cluster.ctl("produce ftest a --partition 0 --acks 1")
    before = cluster.status()
    let_real_time_pass()
    after = cluster.status()
    assert after["frozen"] and after["time_ms"] == before["time_ms"]
    assert (cluster.get("live"), cluster.get("isr:ftest-0")) == ("1,2,3", "1,2,3")
    assert "FROZEN" in cluster.ctl("status").stdout
    cluster.ctl("thaw")
    cluster.expect("isr:ftest-0 == 1 within 20lag")
    assert cluster.get("live") == "1,2"


def test_brokers_serve_while_frozen_and_waits_refuse(cluster):
    cluster.ctl("produce ftest a --partition 0")
    cluster.ctl("freeze")
    cluster.kcat("-P", "-t", "ftest", "-p", "0", stdin="b\n")
    assert cluster.ctl("consume ftest --partition 0").stdout == "a\nb\n"
    cluster.ctl("stop 3")
    cluster.ctl("start 3")
    cluster.ctl("kill 2")
    for line in ("settle", "expect live lacks 2 within 1s", "start 2"):
        assert "frozen" in cluster.refused(line) and "ctl thaw" in cluster.refused(line)
    assert "frozen" in cluster.refused("produce ftest c --partition 0 --timeout 1s")


def test_a_step_runs_to_the_next_change_which_comes_exactly_on_time(cluster):
    cluster.ctl("freeze")
    cluster.ctl("step 1session")
    cluster.ctl("kill 2")
    assert cluster.json("step 599ms")["events"] == []
    step = cluster.json("step")
    assert step["stepped_ms"] == 1 and step["frozen"]
    assert any("elects broker 3" in event["text"] for event in step["events"])
    assert (cluster.get("live"), cluster.get("leader:ftest-1@3")) == ("1,3", "3")


def test_a_long_step_under_load_harms_no_healthy_broker(cluster):
    cluster.ctl("load start ftest --rate 50")
    cluster.ctl("freeze")
    sent = cluster.json("audit ftest")["sent"]
    assert cluster.json("step 4lag")["stepped_ms"] == 4000
    assert (cluster.get("live"), cluster.get("under-replicated")) == ("1,2,3", "0")
    wait_for(lambda: cluster.json("audit ftest")["acked"] >= sent + 100, "the load to keep up")


def test_a_step_drops_a_lagging_follower_and_passes_over_a_paused_broker(cluster):
    cluster.ctl("freeze")
    cluster.ctl("cut 2 1 --one-way")
    cluster.ctl("produce ftest a --partition 0 --acks 1")
    cluster.ctl("step 1.6lag")
    assert cluster.get("isr:ftest-0") == "1,3"
    cluster.ctl("pause 3")
    cluster.ctl("step 1session")
    assert cluster.get("live") == "1,2"
    cluster.ctl("kill all")
    cluster.ctl("step 1h")
    assert "nothing changed" in cluster.ctl("step").stdout


def test_a_slowed_clock_stretches_a_session(cluster):
    assert "30.0 s of real time" in cluster.ctl("speed 0.02").stdout
    cluster.ctl("kill 3")
    let_real_time_pass()
    assert cluster.get("live") == "1,2,3" and "SLOWED" in cluster.ctl("status").stdout
    cluster.ctl("speed 1")
    cluster.expect("live == 1,2 within 20session")
    assert "ctl freeze" in cluster.refused("speed 0", status=2)
    assert "ctl step" in cluster.refused("speed 50")


def test_a_lab_comes_back_up_with_its_clock_running(cluster):
    for line in ("speed 0.5", "freeze", "down", "up"):
        cluster.ctl(line)
    assert (cluster.status()["frozen"], cluster.status()["speed"]) == (False, 1)
