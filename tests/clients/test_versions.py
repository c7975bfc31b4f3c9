"""Every version that ApiVersions advertises, written and read by Kafka's own message classes."""

import json
import subprocess
from functools import partial

import kraft_exchanges
import pytest
from drivers import KAFKA_RELEASES, UP_IN, java
from exchanges import EXCHANGES, ONLY_WITH_ZOOKEEPER, error_codes


def start_codec(lab, release):
    """Returns Kafka's name for each API key, and a function that makes one call."""
    codec = lab.spawn(java(release, "Codec"), stdin=subprocess.PIPE, stderr=None)

    def call(request, tolerated=0, *, api, version, address):
        order = {"address": address, "api": api, "version": version, "request": request}
        print(json.dumps(order), file=codec.stdin, flush=True)
        answer = json.loads(codec.stdout.readline())
        assert "response" in answer, f"{api} version {version}: {answer}"
        assert set(error_codes(answer)) <= {0, tolerated}, f"{api} version {version}: {answer}"
        return answer["response"]

    return json.loads(codec.stdout.readline()), call


def try_all_versions(lab, api_names, call, exchanges, removed=()):
    advertised = call({}, api="ApiVersions", version=0)["apiKeys"]
    assert {api_names[str(each["apiKey"])] for each in advertised} == set(exchanges)
    for each in advertised:
        api = api_names[str(each["apiKey"])]
        for version in range(each["minVersion"], each["maxVersion"] + 1):
            print(api, version)
            if (api, version) not in removed:
                exchanges[api](partial(call, api=api, version=version), lab, version)


@pytest.mark.parametrize("mode", UP_IN)
def test_every_advertised_version_works(lab, mode):
    lab.up("--brokers 1", UP_IN[mode])
    lab.ctl("topic create t")
    lab.ctl("produce t a b c")
    lab.ctl("consume t --group first")  # This has the offsets topic created.
    api_names, call = start_codec(lab, KAFKA_RELEASES[-1 if mode == "kraft" else 0])
    at_broker = partial(call, address=lab.broker(1)["address"])
    if mode == "zookeeper":
        return try_all_versions(lab, api_names, at_broker, EXCHANGES)

    of_brokers = {api: each for api, each in EXCHANGES.items() if api not in ONLY_WITH_ZOOKEEPER}
    removed = [("Produce", version) for version in range(3)]  # Kafka 4 advertises them too.
    try_all_versions(lab, api_names, at_broker, of_brokers | kraft_exchanges.OF_BROKERS, removed)
    active = next(each for each in lab.status()["controllers"] if each["active"])
    at_controller = partial(call, address=active["address"])
    return try_all_versions(lab, api_names, at_controller, kraft_exchanges.OF_CONTROLLERS)
