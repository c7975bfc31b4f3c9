"""brokerd run by hand from a server.properties, with no ctl to help it."""

import json
import socket

import pytest
from harness import BIN, free_port, run, wait_for


def settings(folder, broker, port):
    return (
        f"# Broker {broker}\nbroker.id={broker}\nlisteners=PLAINTEXT://127.0.0.1:{port}\n"
        f"log.dirs={folder}/data-{broker}\nzookeeper.connect={folder}/registry\n"
    )


def start(lab, path, text, *words):
    path.write_bytes(text.encode())
    return lab.spawn([BIN / "brokerd", path, *words])


def kcat(port, *words, **options):
    return run(["kcat", "-b", f"127.0.0.1:{port}", *words], **options).stdout


def brokers_known_at(port):
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", port)):
            return []
    metadata = kcat(port, "-L", "-J", "-m1", status=None) or '{"brokers": []}'
    return sorted(broker["id"] for broker in json.loads(metadata)["brokers"])


def test_three_brokers_form_a_cluster_and_hand_over_on_sigterm(lab, tmp_path):
    ports = {broker: free_port() for broker in (1, 2, 3)}
    override = ["--override", "default.replication.factor=3"]
    processes = {
        broker: start(lab, tmp_path / f"{broker}.txt", settings(tmp_path, broker, port), *override)
        for broker, port in ports.items()
    }
    for port in ports.values():
        wait_for(lambda port=port: brokers_known_at(port) == [1, 2, 3], "the brokers to meet")
    kcat(ports[1], "-P", "-t", "t", stdin="hello\n")
    for broker in (1, 2):
        processes[broker].terminate()
        assert processes[broker].wait(60) == 0
    assert kcat(ports[3], "-C", "-t", "t", "-c1", "-q") == "hello\n"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("=", "\t= ").replace("\n", " \n\n  "),
        lambda text: text.replace("broker.id=", "Broker.ID:\u00a0").rstrip(),
    ],
    ids=["on Windows", "with blanks", "from a slide"],
)
def test_a_file_as_people_save_it_gives_the_same_broker(lab, tmp_path, saved):
    port = free_port()
    start(lab, tmp_path / "server.properties", saved(settings(tmp_path, 7, port)))
    wait_for(lambda: brokers_known_at(port) == [7], "the broker to serve")
    assert (tmp_path / "data-7").is_dir() and (tmp_path / "registry").is_dir()


def test_a_bad_file_is_refused_with_the_cause_and_the_next_step(tmp_path):
    path = tmp_path / "server.properties"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for line, message in [
            ("broker.id=one", "broker.id must be a whole number"),
            ("zookeeper.connect=", "zookeeper.connect is not set"),
            ("listeners=SSL://127.0.0.1:9093", "no TLS or SASL"),
            ("process.roles=broker", "controller.listener.names is not set"),
            ("# Nothing wrong but the port.", "Choose another address or port"),
        ]:
            path.write_text(settings(tmp_path, 1, taken.getsockname()[1]) + line)
            assert message in run([BIN / "brokerd", path], status=1).stderr
    assert "No such file" in run([BIN / "brokerd", tmp_path / "absent"], status=1).stderr


def test_a_mistake_in_the_arguments_is_named_above_the_usage():
    mistakes = {
        (): "Name exactly one file",
        ("a", "b"): "Name exactly one file",
        ("a", "--overide", "x=1"): "no option --overide",
        ("a", "--override"): "--override needs a value after it. Write --override KEY=VALUE.",
        ("a", "--help=yes"): "--help takes no value",
    }
    for words, cause in mistakes.items():
        first, second = run([BIN / "brokerd", *words], status=2).stderr.splitlines()[:2]
        assert cause in first and second.startswith("Usage: brokerd FILE")
