"""Every version that ApiVersions advertises, written and read by Kafka's own message classes."""

import json
import subprocess
from functools import partial

from drivers import KAFKA_RELEASES, UP, java
from exchanges import EXCHANGES, error_codes


def test_every_advertised_version_works(lab):
    lab.up("--brokers 1", UP)
    lab.ctl("topic create t")
    lab.ctl("produce t a b c")
    lab.ctl("consume t --group first")  # This has the offsets topic created.
    codec = lab.spawn(java(KAFKA_RELEASES[0], "Codec"), stdin=subprocess.PIPE, stderr=None)
    api_names = json.loads(codec.stdout.readline())
    address = lab.broker(1)["address"]

    def call(request, tolerated=0, *, api, version):
        order = {"address": address, "api": api, "version": version, "request": request}
        print(json.dumps(order), file=codec.stdin, flush=True)
        answer = json.loads(codec.stdout.readline())
        assert "response" in answer, f"{api} version {version}: {answer}"
        assert set(error_codes(answer)) <= {0, tolerated}, f"{api} version {version}: {answer}"
        return answer["response"]

    advertised = call({}, api="ApiVersions", version=0)["apiKeys"]
    assert {api_names[str(each["apiKey"])] for each in advertised} == set(EXCHANGES)
    for each in advertised:
        api = api_names[str(each["apiKey"])]
        for version in range(each["minVersion"], each["maxVersion"] + 1):
            print(api, version)
            EXCHANGES[api](partial(call, api=api, version=version), lab, version)
