"""As exchanges.py, for the APIs that only KRaft mode has, on a broker and on a controller."""

import struct

import raw
from exchanges import EXCHANGES, NO_ID, stale_order

LOG, LOG_ID = "__cluster_metadata", "AAAAAAAAAAAAAAAAAAAAAQ"
INVALID_REQUEST, FENCED_LEADER_EPOCH, SNAPSHOT_NOT_FOUND = 42, 74, 98
BROKER_ID_NOT_REGISTERED, INCONSISTENT_CLUSTER_ID = 102, 104


def about_log(partition):
    return {"topics": [{"topicName": LOG, "partitions": [{"partitionIndex": 0} | partition]}]}


def describe_topic_partitions(call, lab, version):
    lab.ctl("topic create paged --assignment 1,1,1")
    request = {"topics": [{"name": "paged"}], "responsePartitionLimit": 2, "cursor": None}
    first = call(request)
    second = call(request | {"cursor": first["nextCursor"]})
    pages = [[x["partitionIndex"] for x in y["topics"][0]["partitions"]] for y in (first, second)]
    assert pages == [[0, 1], [2]] and second["nextCursor"] is None


def describe_quorum(call, lab, version):
    [log] = call(about_log({}))["topics"][0]["partitions"]
    assert str(log["leaderId"]) == lab.get("controller") and len(log["currentVoters"]) == 3


def unregister_broker(call, lab, version):
    lab.ctl("start 7")
    lab.ctl("stop 7")
    call({"brokerId": 7})
    assert call({"brokerId": 7}, BROKER_ID_NOT_REGISTERED)["errorCode"] == BROKER_ID_NOT_REGISTERED


def describe_controllers(call, lab, version):
    request = {"includeClusterAuthorizedOperations": False, "includeFencedBrokers": False}
    # Version 0 can ask only for brokers.
    reply = call(request | {"endpointType": 2 if version else 1}, INVALID_REQUEST)
    assert [each["brokerId"] for each in reply["brokers"]] == ([101, 102, 103] if version else [])


def fetch_log(call, lab, version):
    partition = {"partition": 0, "fetchOffset": 0, "partitionMaxBytes": 10_000}
    # Raft needs the last fetched epoch, which came with version 12.
    last_epoch, error = (0, FENCED_LEADER_EPOCH) if version >= 12 else (-1, INVALID_REQUEST)
    partition |= {"currentLeaderEpoch": 0, "lastFetchedEpoch": last_epoch, "logStartOffset": -1}
    request = {"replicaId": -1, "maxWaitMs": 0, "minBytes": 0, "maxBytes": 10_000, "rackId": ""}
    request |= {"isolationLevel": 0, "sessionId": 0, "sessionEpoch": -1, "forgottenTopicsData": []}
    request["topics"] = [{"topic": LOG, "topicId": LOG_ID, "partitions": [partition]}]
    [fetched] = call(request, error)["responses"][0]["partitions"]
    assert fetched["errorCode"] == error


def fetch_snapshot(call, lab, version):
    partition = {"partition": 0, "currentLeaderEpoch": int(lab.get("quorum-epoch")), "position": 0}
    partition["snapshotId"] = {"endOffset": 1, "epoch": 1}
    request = {
        "replicaId": -1,
        "maxBytes": 1000,
        "topics": [{"name": LOG, "partitions": [partition]}],
    }
    [piece] = call(request, SNAPSHOT_NOT_FOUND)["topics"][0]["partitions"]
    assert piece["errorCode"] == SNAPSHOT_NOT_FOUND


def from_old_epoch(call, lab, version):
    """Voters send these to each other, so only one that must be refused can be tried."""
    claim = {"replicaEpoch": 1, "replicaId": 102, "lastOffsetEpoch": 0, "lastOffset": 0}
    claim |= {"preVote": False, "replicaDirectoryId": NO_ID, "voterDirectoryId": NO_ID}
    claim |= {
        "leaderId": 102,
        "leaderEpoch": 0,
        "preferredSuccessors": [],
        "preferredCandidates": [],
    }
    request = about_log(claim) | {"clusterId": None, "voterId": -1, "leaderEndpoints": []}
    [answer] = call(request, FENCED_LEADER_EPOCH)["topics"][0]["partitions"]
    assert str(answer["leaderId"]) == lab.get("controller") and not answer.get("voteGranted")


def register_in_another_cluster(call, lab, version):
    request = {"brokerId": 9, "clusterId": "another", "incarnationId": LOG_ID, "rack": None}
    request |= {"listeners": [], "features": [], "isMigratingZkBroker": False, "logDirs": []}
    reply = call(request | {"previousBrokerEpoch": -1}, INCONSISTENT_CLUSTER_ID)
    assert reply["errorCode"] == INCONSISTENT_CLUSTER_ID


def envelope(call, lab, version):
    topic = raw.string("enveloped") + struct.pack(">ih", 1, 1) + raw.array() + raw.array()
    frame = raw.request(19, 2, raw.array(topic) + struct.pack(">i?", 20_000, False))
    request = {"requestData": {"$bytes": frame[4:].decode("latin-1")}, "requestPrincipal": None}
    assert "enveloped" in call(request | {"clientHostAddress": {"$bytes": ""}})["responseData"]
    lab.expect("leader:enveloped-0 == 1 within 20s")


OF_BROKERS = {
    "DescribeTopicPartitions": describe_topic_partitions,
    "DescribeQuorum": describe_quorum,
    "UnregisterBroker": unregister_broker,
}
AS_ON_A_BROKER = """
    ApiVersions CreateTopics CreatePartitions DeleteTopics DescribeConfigs AlterConfigs
    IncrementalAlterConfigs ElectLeaders AlterPartitionReassignments ListPartitionReassignments
""".split()
FROM_BROKERS = ["BrokerHeartbeat", "AlterPartition", "AllocateProducerIds", "AssignReplicasToDirs"]
OF_CONTROLLERS = (
    {api: EXCHANGES[api] for api in AS_ON_A_BROKER}
    | dict.fromkeys(FROM_BROKERS, stale_order)
    | dict.fromkeys(["Vote", "BeginQuorumEpoch", "EndQuorumEpoch"], from_old_epoch)
    | {
        "BrokerRegistration": register_in_another_cluster,
        "DescribeCluster": describe_controllers,
        "DescribeQuorum": describe_quorum,
        "Envelope": envelope,
        "Fetch": fetch_log,
        "FetchSnapshot": fetch_snapshot,
        "UnregisterBroker": unregister_broker,
    }
)
