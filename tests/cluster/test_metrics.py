"""Metrics tell what each broker did and believes, in a table and to Prometheus."""

import http.client
import signal
from urllib.parse import urlsplit

from prometheus_client.parser import text_string_to_metric_families


def samples(text):
    families = text_string_to_metric_families(text)
    return {
        (sample.name, sample.labels["broker"]): sample.value
        for family in families
        for sample in family.samples
    }


def test_metrics_follow_a_partition_from_health_to_an_unclean_election(lab):
    def becomes(**wanted):
        for name, value in wanted.items():
            lab.expect(f"metric:{name} == {value} within 20s")

    lab.up()
    lab.ctl("topic create t --assignment 2:3 --config min.insync.replicas=2")
    lab.ctl("produce t --count 7")
    becomes(ActiveControllerCount=1, MessagesInPerSec=7, AtMinIsrPartitionCount=1)
    becomes(UnderReplicatedPartitions=0, IsrShrinksPerSec=0)
    assert lab.get("metric:BytesInPerSec@2") == lab.get("metric:ReplicationBytesInPerSec@3") != "0"

    lab.ctl("cut 3 2")
    lab.ctl("produce t behind --acks 1")
    becomes(IsrShrinksPerSec=1, UnderReplicatedPartitions=1, UnderMinIsrPartitionCount=1)
    lab.ctl("heal")
    becomes(IsrExpandsPerSec=1, UnderReplicatedPartitions=0)

    lab.ctl("stop 3")
    becomes(UnderReplicatedPartitions=1, IsrShrinksPerSec=1)  # The controller's is not counted.
    lab.ctl("kill 2")
    becomes(OfflinePartitionsCount=1, UnderReplicatedPartitions=0)  # Only a leader counts those.
    assert lab.get("metric:LeaderCount@2") == "unknown"
    assert "No answer from brokers 2 and 3" in lab.ctl("metrics").stdout
    lab.ctl("start 3")
    lab.ctl("elect unclean")
    becomes(UncleanLeaderElectionsPerSec=1, OfflinePartitionsCount=0)
    brokers = lab.json("metrics")["brokers"]
    assert [each["metrics"] and each["metrics"]["LeaderCount"] for each in brokers] == [0, None, 1]
    assert "Did you mean 'MaxLag'" in lab.refused("get metric:MaxLog", status=2)


def test_a_zombie_makes_two_controllers_and_a_throttled_follower_lags(lab):
    lab.up("--set replica.fetch.max.bytes=1")
    lab.ctl("topic create t --assignment 2")
    lab.kcat("-P", "-t", "t", "-X", "batch.num.messages=1", stdin=("x" * 20_000 + "\n") * 30)
    lab.ctl("reassign t-0 2,3 --throttle 1KB/s")
    lab.expect("metric:MaxLag@3 > 20 within 20s")
    lab.ctl("isolate 1 --from registry")
    lab.expect("metric:ActiveControllerCount == 2 within 20s")
    lab.ctl("heal")
    lab.expect("metric:ZooKeeperExpiresPerSec@1 == 1 within 20s")


def test_prometheus_scrapes_the_jmx_exporters_names(cluster):
    cluster.ctl("produce ftest --count 5 --partition 1")
    printed = samples(cluster.ctl("metrics 2 --prometheus").stdout)
    assert printed["kafka_server_brokertopicmetrics_messagesin_total", "2"] == 5
    assert {broker for _, broker in printed} == {"2"}

    server = cluster.spawn(cluster.command("metrics --serve --port 0"))
    url = urlsplit(server.stdout.readline().strip())
    assert url.hostname == "127.0.0.1"

    def scrape(path, **headers):
        connection = http.client.HTTPConnection(url.netloc, timeout=30)
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()

    cluster.ctl("stop 3")
    cluster.ctl("settle")
    scraped = samples(scrape(url.path)[1])
    assert scraped["kafka_controller_kafkacontroller_activecontrollercount", "1"] == 1
    assert scraped["kafka_server_replicamanager_underreplicatedpartitions", "1"] == 2
    assert {broker for _, broker in scraped} == {"1", "2"}
    paths = ["/metrics/2", "/metrics/3", "/metrics/9", "/metrics/x", "/"]
    assert [scrape(path)[0] for path in paths] == [200, 503, 404, 404, 404]
    assert scrape("/metrics", Host="another.invalid")[0] == 403
    assert "--port" in cluster.refused(f"metrics --serve --port {url.port}")
    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 0
