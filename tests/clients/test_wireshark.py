"""Wireshark's Kafka dissector reads what brokers and clients send."""

import signal

import pytest
from harness import free_port, run, wait_for
from witness import ENDLESS_LAG, ENDLESS_SESSION, FTEST, numbers

PRODUCE, FETCH, LEADER_AND_ISR, JOIN_GROUP, SYNC_GROUP = 0, 1, 4, 11, 14
UNKNOWN_TO_IT = "kafka.unsupported_api_version || kafka.unknown_api_key"


def test_no_packet_is_malformed(lab):
    ports = [free_port() for _ in range(3)]
    capture = lab.folder.parent / "kafka.pcapng"
    log = lab.folder.parent / "dumpcap.log"
    only_ours = " or ".join(f"tcp port {port}" for port in ports)
    with log.open("w") as output:
        command = ["dumpcap", "-i", "lo", "-B", "32", "-f", only_ours, "-w", capture]
        dumpcap = lab.spawn(command, stderr=output)
    wait_for(lambda: "File:" in log.read_text() or dumpcap.poll() is not None, "the capture")
    if dumpcap.poll() is not None:
        pytest.skip(f"This user may not capture packets: {log.read_text()}")

    # Brokers that are started on these ports are captured from their first packet.
    lab.up(ENDLESS_LAG, ENDLESS_SESSION, "--set offsets.topic.num.partitions=1")
    for broker, port in enumerate(ports, 1):
        lab.ctl(f"stop {broker}")
        lab.ctl(f"start {broker} --port {port}")
    lab.ctl(FTEST)
    for codec in ("none", "gzip", "snappy", "lz4", "zstd"):
        lab.kcat("-P", "-t", "ftest", "-z", codec, "-H", "name=value", stdin=numbers(1, 100))
    lab.ctl("produce ftest --count 10 --idempotence on")
    lab.ctl("consume ftest --group g")
    lab.ctl("restart 2")
    lab.ctl("settle")

    def shown(condition, field="_ws.col.Info"):
        as_kafka = [word for port in ports for word in ("-d", f"tcp.port=={port},kafka")]
        command = ["tshark", "-r", capture, *as_kafka, "-Y", condition, "-T", "fields", "-e", field]
        return run(command, status=None).stdout.splitlines()

    lab.kcat("-L", "-X", "client.id=the-last-client")
    wait_for(lambda: b"the-last-client" in capture.read_bytes(), "the last packet")
    dumpcap.send_signal(signal.SIGINT)
    dumpcap.wait()
    read = shown(f"kafka.response_key && !({UNKNOWN_TO_IT})", "kafka.response_key")
    assert {PRODUCE, FETCH, JOIN_GROUP} <= {int(key) for keys in read for key in keys.split(",")}
    assert shown(f"kafka.request_key == {LEADER_AND_ISR}")
    malformed = f"_ws.malformed && !({UNKNOWN_TO_IT})"
    # Wireshark 4.0 misreads the opaque bytes of these two, also in librdkafka's own requests.
    for key in (JOIN_GROUP, SYNC_GROUP):
        if shown(f"{malformed} && kafka.request_key == {key}"):
            malformed += f" && !(kafka.request_key == {key} || kafka.response_key == {key})"
    assert shown(malformed) == []
