"""Requests about the cluster, its topics and their settings."""

from conversation import cases
from exchanges import NO_ID, TIMEOUT

TOPIC, BROKER = 2, 4
SET, DELETE, APPEND, SUBTRACT = range(4)
UNKNOWN_ID = "AQIDBAUGBwgJCgsMDQ4PEA"


@cases("ApiVersions")
def api_versions(talk):
    request = {"clientSoftwareName": "codec", "clientSoftwareVersion": "1"}
    talk.ask("plain", request)
    talk.ask("bad name", request | {"clientSoftwareName": "no spaces"})


@cases("Metadata")
def metadata(talk):
    def request(*names, topic_id=NO_ID, creates=False, **changes):
        asked = {"topics": [{"name": name, "topicId": topic_id} for name in names]}
        asked |= {f"include{what}AuthorizedOperations": False for what in ("Cluster", "Topic")}
        return asked | {"allowAutoTopicCreation": creates or talk.version < 4} | changes

    talk.ask("one", request("t"))
    talk.ask("a byte too long", request("t"), resize=1)
    talk.ask("another broker", request("t"), to=2)
    talk.ask("internal", request("__consumer_offsets"))
    talk.ask("named twice", request("t", "t"))
    talk.ask("empty list", request())
    talk.ask("bad name", request("no spaces"))
    talk.ask("bad name, to be created", request("no spaces", creates=True))
    talk.ask("topic operations", request("t", includeTopicAuthorizedOperations=True))
    talk.ask("cluster operations", request("t", includeClusterAuthorizedOperations=True))
    if talk.version >= 4:
        talk.ask("unknown", request("absent"))
    if talk.version >= 10:
        talk.ask("by id", request(None, topic_id=talk.describe("t")["topicId"]))
        talk.ask("unknown id", request(None, topic_id=UNKNOWN_ID))
    if talk.version >= 1:
        talk.ask("all", request(topics=None))
    if talk.version == 12:  # Not sooner, for the new topic is placed at random.
        talk.ask("created on demand", request(talk.name("demanded"), creates=True))


@cases("DescribeCluster")
def describe_cluster(talk):
    request = {"includeClusterAuthorizedOperations": False, "endpointType": 1}
    talk.ask("plain", request)
    talk.ask("operations", request | {"includeClusterAuthorizedOperations": True})
    talk.ask("controllers", request | {"endpointType": 2})
    talk.ask("unknown endpoint type", request | {"endpointType": 9})


def settings(**values):
    return [{"name": key.replace("_", "."), "value": value} for key, value in values.items()]


@cases("CreateTopics")
def create_topics(talk):
    def request(name, times=1, only_checks=False, **changes):
        topic = {"name": name, "numPartitions": 1, "replicationFactor": 1}
        topic |= {"assignments": [], "configs": []} | changes
        return {"topics": [topic] * times, "validateOnly": only_checks} | TIMEOUT

    def placed(*lists, first=0):
        assignments = [{"partitionIndex": i, "brokerIds": x} for i, x in enumerate(lists, first)]
        return {"numPartitions": -1, "replicationFactor": -1, "assignments": assignments}

    for number, (case, changes) in enumerate(
        {
            "plain": {"configs": settings(retention_ms="7654321")},
            "defaults": {"numPartitions": -1, "replicationFactor": -1},
            "placed": placed([2, 1]),
            "only checked": {"only_checks": True},
            "named twice": {"times": 2},
            "no partitions": {"numPartitions": 0},
            "no replicas": {"replicationFactor": 0},
            "too many replicas": {"replicationFactor": 3},
            "placed and counted": placed([1]) | {"numPartitions": 1},
            "placed twice on a broker": placed([1, 1]),
            "placed unevenly": placed([1], [1, 2]),
            "placed from partition 1": placed([1], first=1),
            "placed nowhere": placed([]),
            "placed on an absent broker": placed([1, 9]),
            "unknown setting": {"configs": settings(no_such="1")},
            "bad value": {"configs": settings(retention_ms="soon")},
            "no value": {"configs": settings(retention_ms=None)},
        }.items()
    ):
        talk.ask(case, request(talk.name(f"new{number}"), **changes))
    for name in "t", "", "..", "no spaces", "x" * 250, ".consumer_offsets", "_.consumer.offsets":
        talk.ask(f"named '{name[:20]}'", request(name, only_checks=talk.version > 0))
    talk.ask("not the controller", request(talk.name("astray")), to=2)


@cases("CreatePartitions")
def create_partitions(talk):
    topic = talk.new_topic("grown")

    def request(count, lists=None, name=topic, times=1, only_checks=False):
        assignments = lists and [{"brokerIds": each} for each in lists]
        topics = [{"name": name, "count": count, "assignments": assignments}] * times
        return {"topics": topics, "validateOnly": only_checks} | TIMEOUT

    talk.ask("plain", request(2))
    talk.ask("placed", request(3, [[2]]))
    talk.ask("only checked", request(9, only_checks=True))
    talk.ask("as many", request(3))
    talk.ask("fewer", request(1))
    talk.ask("too few lists", request(5, [[1]]))
    talk.ask("too long a list", request(4, [[1, 2]]))
    talk.ask("absent broker", request(4, [[9]]))
    talk.ask("unknown topic", request(2, name="absent"))
    talk.ask("not the controller", request(4), to=2)
    talk.ask("named twice", request(4, times=2))


@cases("DeleteTopics")
def delete_topics(talk):
    def request(*names, topic_id=NO_ID):
        topics = [{"name": name, "topicId": topic_id} for name in names]
        return ({"topics": topics} if talk.version >= 6 else {"topicNames": names}) | TIMEOUT

    talk.ask("plain", request(talk.new_topic("doomed")))
    talk.ask("unknown", request("absent"))
    talk.ask("bad name", request("no spaces"))
    talk.ask("not the controller", request("t"), to=2)
    talk.ask("named twice", request(*[talk.new_topic("twice")] * 2))
    if talk.version >= 6:
        known = talk.describe(talk.new_topic("known"))
        talk.ask("by name and id", request(known["name"], topic_id=known["topicId"]))
        talk.ask("by id", request(None, topic_id=known["topicId"]))
        talk.ask("unknown id", request(None, topic_id=UNKNOWN_ID))


def describe(kind, name, keys=None, synonyms=False):
    resource = {"resourceType": kind, "resourceName": name, "configurationKeys": keys}
    return {"resources": [resource], "includeSynonyms": synonyms, "includeDocumentation": False}


@cases("DescribeConfigs")
def describe_configs(talk):
    topic = talk.new_topic("described", retention_ms="7654321")
    talk.ask("of a topic", describe(TOPIC, topic))
    talk.ask("with synonyms", describe(TOPIC, topic, synonyms=True))
    talk.ask("some keys", describe(TOPIC, topic, ["retention.ms", "no.such"]))
    talk.ask("of a broker", describe(BROKER, "1"))
    talk.ask("of all brokers", describe(BROKER, ""))
    talk.ask("of another broker", describe(BROKER, "2"))
    talk.ask("of no broker", describe(BROKER, "one"))
    talk.ask("unknown topic", describe(TOPIC, "absent"))
    talk.ask("bad name", describe(TOPIC, "no spaces"))
    talk.ask("unknown kind", describe(99, "t"))


@cases("AlterConfigs", "IncrementalAlterConfigs")
def alter_configs(talk):
    topic = talk.new_topic("altered")

    def request(kind=TOPIC, name=topic, operation=SET, only_checks=False, times=1, **values):
        configs = [each | {"configOperation": operation} for each in settings(**values)] * times
        resource = {"resourceType": kind, "resourceName": name, "configs": configs}
        return {"resources": [resource], "validateOnly": only_checks}

    talk.ask("plain", request(retention_ms="1234567"))
    talk.ask("another broker", request(retention_ms="2345678"), to=2)
    talk.ask("only checked", request(retention_ms="1", only_checks=True))
    talk.ask("unknown setting", request(no_such="1"))
    talk.ask("bad value", request(retention_ms="soon"))
    talk.ask("out of range", request(min_insync_replicas="0"))
    talk.ask("no value", request(retention_ms=None))
    talk.ask("set twice", request(retention_ms="3456789", times=2))
    talk.ask("unknown topic", request(name="absent", retention_ms="1"))
    talk.ask("bad name", request(name="no spaces", retention_ms="1"))
    talk.ask("unknown kind", request(99, retention_ms="1"))
    for case, name, values in (
        ("of a broker", "1", {"min_insync_replicas": "1"}),
        ("of all brokers", "", {"min_insync_replicas": "1"}),
        ("of another broker", "2", {"min_insync_replicas": "1"}),
        ("of a broker, read at start", "1", {"num_partitions": "2"}),
        ("of a broker, bad value", "1", {"min_insync_replicas": "x"}),
        ("of a broker, unknown setting", "1", {"no_such": "1"}),
    ):
        talk.ask(case, request(BROKER, name, only_checks=True, **values))
    if talk.api == "IncrementalAlterConfigs":
        talk.ask("append", request(operation=APPEND, cleanup_policy="compact"))
        talk.ask("subtract", request(operation=SUBTRACT, cleanup_policy="delete"))
        talk.ask("append to a number", request(operation=APPEND, retention_ms="1"))
        talk.ask("delete", request(operation=DELETE, retention_ms=None))
        talk.ask("delete unknown", request(operation=DELETE, no_such=None))
        talk.ask("unknown operation", request(operation=9, retention_ms="1"))
    result = describe(TOPIC, topic, ["retention.ms", "cleanup.policy"])
    talk.ask("then the settings", result, api="DescribeConfigs", version=1)


def move(topic, replicas, index=0):
    partitions = [{"partitionIndex": index, "replicas": replicas}]
    return {"topics": [{"name": topic, "partitions": partitions}]} | TIMEOUT


@cases("AlterPartitionReassignments")
def alter_reassignments(talk):
    topic = talk.new_topic("moving", [1, 2])
    talk.ask("reordered", move(topic, [2, 1]))
    talk.ask("nothing to cancel", move(topic, None))
    for replicas in [], [1, 1], [9], [-1]:
        talk.ask(f"to {replicas}", move(topic, replicas))
    talk.ask("unknown topic", move("absent", [1]))
    talk.ask("unknown partition", move(topic, [1], 7))
    talk.ask("not the controller", move(topic, [1]), to=2)


@cases("ListPartitionReassignments")
def list_reassignments(talk):
    talk.ask("all", {"topics": None} | TIMEOUT)
    for topic in "t", "absent":
        talk.ask(topic, {"topics": [{"name": topic, "partitionIndexes": [0, 7]}]} | TIMEOUT)
    talk.ask("not the controller", {"topics": None} | TIMEOUT, to=2)


@cases("ElectLeaders")
def elect_leaders(talk):
    def request(topic, kind=0, index=0):
        wanted = [{"topic": topic, "partitions": [index]}]
        return {"electionType": kind, "topicPartitions": wanted} | TIMEOUT

    topic = talk.new_topic("elected", [2, 1])
    talk.prepare("AlterPartitionReassignments", 0, move(topic, [1, 2]))
    talk.until(lambda: talk.describe(topic)["partitions"][0]["replicaNodes"] == [1, 2])
    talk.ask("preferred", request(topic))
    talk.ask("not needed", request("t"))
    talk.ask("unclean, not needed", request("t", 1))
    talk.ask("unknown kind", request("t", 9))
    talk.ask("unknown topic", request("absent"))
    talk.ask("unknown partition", request("t", index=7))
    talk.ask("none", request("t") | {"topicPartitions": []})
    talk.ask("not the controller", request("t"), to=2)
