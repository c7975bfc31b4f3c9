"""The requests that only KRaft mode has, or answers differently. None causes an election."""

from functools import partial

import conversation
from cases_admin import UNKNOWN_ID
from exchanges import NO_ID
from systems import KRAFT

cases = partial(conversation.cases, mode=KRAFT)
LOG, LOG_ID = "__cluster_metadata", "AAAAAAAAAAAAAAAAAAAAAQ"
BROKERS, CONTROLLERS = 1, 2


def about_log(partition, topic=LOG, index=0):
    return {"topics": [{"topicName": topic, "partitions": [{"partitionIndex": index} | partition]}]}


def quorum(talk):
    reply = talk.send("DescribeQuorum", 0, about_log({}), talk.active)
    return reply["topics"][0]["partitions"][0]


def cluster_id(talk):
    request = {"includeClusterAuthorizedOperations": False}
    return talk.send("DescribeCluster", 0, request)["clusterId"]


def broker_epoch(talk, broker):
    """It is the offset of the broker's registration, which no request tells."""

    def is_accepted(epoch):
        request = {"brokerId": broker, "brokerEpoch": epoch}
        return not talk.send("AllocateProducerIds", 0, request, talk.active)["errorCode"]

    return next(filter(is_accepted, range(1000)))


@cases("DescribeCluster")
def describe_cluster(talk):
    request = {"includeClusterAuthorizedOperations": False, "includeFencedBrokers": False}
    for node, to in ("broker", 1), ("controller", talk.standby):
        for kind in BROKERS, CONTROLLERS, 9:
            talk.ask(f"endpoint type {kind} of a {node}", request | {"endpointType": kind}, to)
    talk.ask("fenced too", request | {"endpointType": BROKERS, "includeFencedBrokers": True})


@cases("DescribeTopicPartitions")
def describe_topic_partitions(talk):
    def request(*names, limit=2000, cursor=None):
        topics = [{"name": name} for name in names]
        return {"topics": topics, "responsePartitionLimit": limit, "cursor": cursor}

    other = talk.new_topic("other", [2, 1])
    talk.until(lambda: not talk.describe(other)["errorCode"])
    talk.ask("one", request("t"))
    talk.ask("all", request())
    talk.ask("unknown", request("absent"))
    talk.ask("bad name", request("no spaces"))
    talk.ask("named twice", request("t", "t"))
    talk.ask("first page", request("t", other, limit=1))
    talk.ask("next page", request("t", other, cursor={"topicName": "t", "partitionIndex": 0}))
    talk.ask("cursor past the end", request("t", cursor={"topicName": "t", "partitionIndex": 5}))
    talk.ask("cursor elsewhere", request("t", cursor={"topicName": other, "partitionIndex": 0}))
    talk.ask("negative cursor", request("t", cursor={"topicName": "t", "partitionIndex": -1}))


@cases("DescribeQuorum")
def describe_quorum(talk):
    talk.ask("of the leader", about_log({}), talk.active)
    talk.ask("of a follower", about_log({}), talk.standby)
    talk.ask("through a broker", about_log({}))
    talk.ask("another topic", about_log({}, topic="t"), talk.active)
    talk.ask("another partition", about_log({}, index=1), talk.active)
    talk.ask("no topic", {"topics": []}, talk.active)


def ask_as_confused_voters(talk, request, to):
    talk.ask("another cluster", request() | {"clusterId": UNKNOWN_ID}, to)
    talk.ask("another topic", request(topic="t"), to)
    talk.ask("no topic", request() | {"topics": []}, to)


@cases("Vote")
def vote(talk):
    epoch = quorum(talk)["leaderEpoch"]

    def request(topic=LOG, voter=talk.active, **changes):
        ballot = {"replicaEpoch": epoch, "replicaId": talk.standby, "lastOffsetEpoch": epoch - 1}
        ballot |= {"replicaDirectoryId": NO_ID, "voterDirectoryId": NO_ID, "lastOffset": 10**6}
        ballot |= {"preVote": False} | changes
        return {"clusterId": None, "voterId": voter} | about_log(ballot, topic)

    talk.ask("the leader's epoch", request(), talk.active)
    talk.ask("of a follower", request(voter=talk.standby, replicaId=talk.active), talk.standby)
    talk.ask("old epoch", request(replicaEpoch=epoch - 1), talk.active)
    talk.ask("negative offset", request(lastOffset=-1), talk.active)
    talk.ask("log from the future", request(lastOffsetEpoch=epoch + 1), talk.active)
    talk.ask("meant for another voter", request(voter=talk.standby), talk.active)
    if talk.version >= 2:
        talk.ask("pre-vote", request(preVote=True, lastOffsetEpoch=epoch), talk.active)
    ask_as_confused_voters(talk, request, talk.active)


@cases("BeginQuorumEpoch", "EndQuorumEpoch")
def begin_or_end_quorum_epoch(talk):
    epoch = quorum(talk)["leaderEpoch"]

    def request(topic=LOG, **changes):
        claim = {"leaderId": talk.active, "leaderEpoch": epoch - 1, "voterDirectoryId": NO_ID}
        claim |= {"preferredSuccessors": [], "preferredCandidates": []} | changes
        sender = {"clusterId": None, "voterId": talk.standby, "leaderEndpoints": []}
        return sender | about_log(claim, topic)

    talk.ask("old epoch", request(), talk.standby)
    talk.ask("negative leader", request(leaderId=-1, leaderEpoch=epoch), talk.standby)
    if talk.api == "BeginQuorumEpoch":
        talk.ask("present epoch", request(leaderEpoch=epoch), talk.standby)
    ask_as_confused_voters(talk, request, talk.standby)


@cases("Fetch")
def fetch_metadata(talk):
    epoch = quorum(talk)["leaderEpoch"]

    def request(topic=LOG, topic_id=LOG_ID, **changes):
        wanted = {"partition": 0, "currentLeaderEpoch": epoch, "fetchOffset": 10**6}
        wanted |= {"lastFetchedEpoch": epoch, "logStartOffset": -1, "partitionMaxBytes": 1000}
        topics = [{"topic": topic, "topicId": topic_id, "partitions": [wanted | changes]}]
        fetch = {"replicaId": -1, "maxWaitMs": 0, "minBytes": 0, "maxBytes": 1000, "rackId": ""}
        fetch |= {"isolationLevel": 0, "sessionId": 0, "sessionEpoch": -1}
        return fetch | {"topics": topics, "forgottenTopicsData": []}

    if talk.version < 13:  # Kafka knows the metadata log only by its id, which came with 13.
        return
    talk.ask("past the end", request(), talk.active)
    talk.ask("of a follower", request(), talk.standby)
    talk.ask("old epoch", request(currentLeaderEpoch=epoch - 1, lastFetchedEpoch=0), talk.active)
    talk.ask("future epoch", request(currentLeaderEpoch=epoch + 5), talk.active)
    talk.ask("negative offset", request(fetchOffset=-1), talk.active)
    talk.ask("another topic", request("t", UNKNOWN_ID), talk.active)
    talk.ask("another cluster", request() | {"clusterId": UNKNOWN_ID}, talk.active)


@cases("FetchSnapshot")
def fetch_snapshot(talk):
    epoch = quorum(talk)["leaderEpoch"]

    def request(topic=LOG, **changes):
        wanted = {"partition": 0, "currentLeaderEpoch": epoch, "position": 0}
        wanted |= {"snapshotId": {"endOffset": 10**6, "epoch": epoch}} | changes
        topics = [{"name": topic, "partitions": [wanted]}]
        return {"replicaId": -1, "maxBytes": 1000, "topics": topics}

    talk.ask("unknown snapshot", request(), talk.active)
    talk.ask("of a follower", request(), talk.standby)
    talk.ask("old epoch", request(currentLeaderEpoch=epoch - 1), talk.active)
    talk.ask("future epoch", request(currentLeaderEpoch=epoch + 5), talk.active)
    ask_as_confused_voters(talk, request, talk.active)


def ask_as_stale_brokers(talk, request):
    talk.ask("wrong broker epoch", request | {"brokerEpoch": 10**12}, talk.active)
    talk.ask("unknown broker", request | {"brokerId": 9}, talk.active)
    talk.ask("of a standby", request, talk.standby)


@cases("AllocateProducerIds")
def allocate_producer_ids(talk):
    request = {"brokerId": 1, "brokerEpoch": broker_epoch(talk, 1)}
    talk.ask("plain", request, talk.active)
    ask_as_stale_brokers(talk, request)


@cases("AlterPartition")
def alter_partition(talk):
    topic = talk.describe(talk.new_topic("shrunk", [1, 2]), to=2)["topicId"]
    epochs = {broker: broker_epoch(talk, broker) for broker in (1, 2)}

    def request(*isr, topic_id=topic, sender=1, known=epochs, **changes):
        members = [{"brokerId": each, "brokerEpoch": known.get(each, -1)} for each in isr]
        wanted = {"newIsr": isr} if talk.version < 3 else {"newIsrWithEpochs": members}
        wanted |= {"partitionIndex": 0, "leaderEpoch": 0, "partitionEpoch": 0}
        wanted |= {"leaderRecoveryState": 0} | changes
        topics = [{"topicId": topic_id, "partitions": [wanted]}]
        return {"brokerId": sender, "brokerEpoch": epochs[sender], "topics": topics}

    refused = {
        "old leader epoch": request(1, leaderEpoch=-1),
        "future leader epoch": request(1, leaderEpoch=5),
        "future partition epoch": request(1, partitionEpoch=5),
        "old partition epoch": request(1, partitionEpoch=-1),
        "absent broker": request(1, 9),
        "without the leader": request(2),
        "from a follower": request(2, sender=2),
        "recovering": request(1, leaderRecoveryState=1),
        "unknown topic": request(1, topic_id=UNKNOWN_ID),
        "unknown partition": request(1, partitionIndex=7),
        "old epoch of a member": request(1, 2, known=epochs | {2: 0}),
    }
    for case, refusal in refused.items():
        talk.ask(case, refusal, talk.active)
    ask_as_stale_brokers(talk, request(1))
    talk.ask("shrink", request(1), talk.active)


@cases("AssignReplicasToDirs")
def assign_replicas_to_dirs(talk):
    def request(topic_id, index=0):
        topics = [{"topicId": topic_id, "partitions": [{"partitionIndex": index}]}]
        sender = {"brokerId": 1, "brokerEpoch": broker_epoch(talk, 1)}
        return sender | {"directories": [{"id": UNKNOWN_ID, "topics": topics}]}

    elsewhere = talk.describe(talk.new_topic("elsewhere", [2]), to=2)["topicId"]
    talk.ask("unknown topic", request(UNKNOWN_ID), talk.active)
    talk.ask("unknown partition", request(elsewhere, 7), talk.active)
    talk.ask("not a replica", request(elsewhere), talk.active)
    ask_as_stale_brokers(talk, request(UNKNOWN_ID))


def registration(talk, broker, **changes):
    """Each made-up broker has a log folder of its own."""
    listener = {"name": "PLAINTEXT", "host": "localhost", "port": 9, "securityProtocol": 0}
    supported = talk.send(
        "ApiVersions", 4, {"clientSoftwareName": "codec", "clientSoftwareVersion": "1"}
    )["supportedFeatures"]
    features = [
        {
            "name": each["name"],
            "minSupportedVersion": each["minVersion"],
            "maxSupportedVersion": each["maxVersion"],
        }
        for each in supported
    ]
    request = {"brokerId": broker, "clusterId": cluster_id(talk), "incarnationId": UNKNOWN_ID}
    request |= {"listeners": [listener], "features": features, "rack": None}
    request |= {"isMigratingZkBroker": False, "logDirs": [f"{broker:04}{UNKNOWN_ID[4:]}"]}
    return request | {"previousBrokerEpoch": -1} | changes


@cases("BrokerRegistration")
def broker_registration(talk):
    new = 10 + talk.version
    talk.ask("a running broker's id", registration(talk, 1), talk.active)
    talk.ask("another cluster", registration(talk, new, clusterId=UNKNOWN_ID), talk.active)
    talk.ask("of a standby", registration(talk, new), talk.standby)
    talk.ask("no features", registration(talk, new, features=[]), talk.active)
    talk.ask("no log folder", registration(talk, new + 10, logDirs=[]), talk.active)
    talk.ask("new", registration(talk, new), talk.active)
    talk.ask("the same again", registration(talk, new), talk.active)


@cases("BrokerHeartbeat")
def broker_heartbeat(talk):
    broker = 30 + talk.version
    epoch = talk.send("BrokerRegistration", 4, registration(talk, broker), talk.active)
    request = {"brokerId": broker, "brokerEpoch": epoch["brokerEpoch"], "wantFence": False}
    request |= {"currentMetadataOffset": 10**6, "wantShutDown": False}
    talk.ask("behind", request | {"currentMetadataOffset": 0}, talk.active)
    ask_as_stale_brokers(talk, request)
    talk.ask("wants to stay fenced", request | {"wantFence": True}, talk.active)
    talk.ask("caught up", request, talk.active)
    talk.ask("stops", request | {"wantShutDown": True}, talk.active)


@cases("UnregisterBroker")
def unregister_broker(talk):
    talk.send("BrokerRegistration", 4, registration(talk, 40), talk.active)
    talk.ask("unknown broker", {"brokerId": 9})
    talk.ask("of a standby", {"brokerId": 40}, talk.standby)
    talk.ask("plain", {"brokerId": 40})
