"""For each API that clients use, a request and the check of what it did, in any version.

Field names are those of Kafka's schemas. A request names the fields of all its versions.
"""

from functools import partial
from itertools import count

from harness import wait_for
from transaction_requests import TransactionalProducer

NO_ID = "AAAAAAAAAAAAAAAAAAAAAA"
TIMEOUT = {"timeoutMs": 30_000}
TOPIC, ELECTION_NOT_NEEDED, MEMBER_ID_REQUIRED = 2, 84, 79
LOAD_IN_PROGRESS = 14
EXCHANGES = {}
names = (f"name-{n}" for n in count())


def exchange(api):
    return lambda function: EXCHANGES.setdefault(api, function)


def error_codes(node):
    """All of them, at any depth."""
    if isinstance(node, dict):
        own = [value for key, value in node.items() if key.lower().endswith("errorcode")]
        return own + error_codes(list(node.values()))
    return [code for item in node for code in error_codes(item)] if isinstance(node, list) else []


def new_topic(lab):
    name = next(names)
    lab.ctl(f"topic create {name} --assignment 1")
    return name


@exchange("ApiVersions")
def api_versions(call, lab, version):
    reply = call({"clientSoftwareName": "codec", "clientSoftwareVersion": "1"})
    assert {"apiKey": 18, "minVersion": 0, "maxVersion": 4} in reply["apiKeys"]


@exchange("Metadata")
def metadata(call, lab, version):
    request = {"topics": [{"name": "t", "topicId": NO_ID}], "allowAutoTopicCreation": True}
    request |= {f"include{what}AuthorizedOperations": False for what in ("Cluster", "Topic")}
    reply = call(request)
    assert [x["port"] for x in reply["brokers"]] == [int(lab.broker(1)["address"].split(":")[1])]
    assert reply["topics"][0]["partitions"][0]["isrNodes"] == [1]


@exchange("DescribeCluster")
def describe_cluster(call, lab, version):
    request = {"includeClusterAuthorizedOperations": False, "includeFencedBrokers": False}
    reply = call(request | {"endpointType": 1})
    assert (reply["controllerId"], reply["brokers"][0]["brokerId"]) == (1, 1)


@exchange("Produce")
def produce(call, lab, version):
    topic = new_topic(lab)
    records = {"$records": ["a", "b"], "magic": [0, 0, 1, 2][min(version, 3)]}
    data = [{"name": topic, "partitionData": [{"index": 0, "records": records}]}]
    call({"transactionalId": None, "acks": -1, "topicData": data} | TIMEOUT)
    assert lab.ctl("consume", topic).stdout.split() == ["a", "b"]


@exchange("Fetch")
def fetch(call, lab, version):
    partition = {"partition": 0, "fetchOffset": 0, "partitionMaxBytes": 10_000}
    partition |= {"currentLeaderEpoch": -1, "lastFetchedEpoch": -1, "logStartOffset": -1}
    request = {"replicaId": -1, "maxWaitMs": 0, "minBytes": 0, "maxBytes": 10_000, "rackId": ""}
    request |= {"isolationLevel": 0, "sessionId": 0, "sessionEpoch": -1, "forgottenTopicsData": []}
    everything = {"topics": None, "allowAutoTopicCreation": False}
    everything["includeTopicAuthorizedOperations"] = False
    described = call(everything, api="Metadata", version=12)["topics"]
    [topic_id] = [each["topicId"] for each in described if each["name"] == "t"]
    topic = {"topic": "t", "topicId": topic_id, "partitions": [partition]}
    reply = call(request | {"topics": [topic]})
    [fetched] = reply["responses"][0]["partitions"]
    assert (fetched["highWatermark"], fetched["records"]) == (3, [[0, "a"], [1, "b"], [2, "c"]])


@exchange("ListOffsets")
def list_offsets(call, lab, version):
    partitions = [{"partitionIndex": 0, "currentLeaderEpoch": -1, "timestamp": -1}]
    topics = [{"name": "t", "partitions": partitions}]
    reply = call({"replicaId": -1, "isolationLevel": 0, "topics": topics})
    assert reply["topics"][0]["partitions"][0]["offset"] == 3


@exchange("OffsetForLeaderEpoch")
def offset_for_leader_epoch(call, lab, version):
    partitions = [{"partition": 0, "currentLeaderEpoch": -1, "leaderEpoch": 0}]
    reply = call({"replicaId": -1, "topics": [{"topic": "t", "partitions": partitions}]})
    assert reply["topics"][0]["partitions"][0]["endOffset"] == 3


@exchange("InitProducerId")
def init_producer_id(call, lab, version):
    request = {"transactionalId": None, "transactionTimeoutMs": 0}
    request |= {"producerId": -1, "producerEpoch": -1}
    assert 0 <= call(request)["producerId"] < call(request)["producerId"]


@exchange("CreateTopics")
def create_topics(call, lab, version):
    topic = {"name": next(names), "numPartitions": 2, "replicationFactor": 1, "assignments": []}
    topic["configs"] = [{"name": "retention.ms", "value": "7654321"}]
    call({"topics": [topic], "validateOnly": False} | TIMEOUT)
    lab.expect(f"leader:{topic['name']}-1 == 1 within 20s")
    lab.expect(f"config:{topic['name']}:retention.ms == 7654321 within 20s")


@exchange("CreatePartitions")
def create_partitions(call, lab, version):
    topic = new_topic(lab)
    topics = [{"name": topic, "count": 3, "assignments": None}]
    call({"topics": topics, "validateOnly": False} | TIMEOUT)
    lab.expect(f"leader:{topic}-2 == 1 within 20s")


@exchange("DeleteTopics")
def delete_topics(call, lab, version):
    topic = new_topic(lab)
    by_name = {"topics": [{"name": topic, "topicId": NO_ID}]}
    call((by_name if version >= 6 else {"topicNames": [topic]}) | TIMEOUT)
    wait_for(lambda: not list(lab.folder.glob(f"broker-1/data/{topic}-*")), "the deletion")


@exchange("DeleteRecords")
def delete_records(call, lab, version):
    topic = new_topic(lab)
    lab.ctl(f"produce {topic} a b c")
    topics = [{"name": topic, "partitions": [{"partitionIndex": 0, "offset": 2}]}]
    assert call({"topics": topics} | TIMEOUT)["topics"][0]["partitions"][0]["lowWatermark"] == 2
    assert lab.ctl("consume", topic).stdout == "c\n"


@exchange("DescribeLogDirs")
def describe_log_dirs(call, lab, version):
    [folder] = call({"topics": [{"topic": "t", "partitions": [0]}]})["results"]
    assert folder["logDir"] == lab.broker(1)["log_dir"]
    assert folder["topics"][0]["partitions"][0]["partitionSize"] > 0


@exchange("DescribeConfigs")
def describe_configs(call, lab, version):
    resource = {"resourceType": TOPIC, "resourceName": "t", "configurationKeys": ["segment.ms"]}
    reply = call({"resources": [resource], "includeSynonyms": False, "includeDocumentation": False})
    assert [x["value"] for x in reply["results"][0]["configs"]] == ["604800000"]


@exchange("AlterConfigs")
@exchange("IncrementalAlterConfigs")
def alter_configs(call, lab, version):
    topic = new_topic(lab)
    configs = [{"name": "retention.ms", "configOperation": 0, "value": "1234567"}]
    resource = {"resourceType": TOPIC, "resourceName": topic, "configs": configs}
    call({"resources": [resource], "validateOnly": False})
    lab.expect(f"config:{topic}:retention.ms == 1234567 within 20s")


@exchange("ElectLeaders")
def elect_leaders(call, lab, version):
    request = {"electionType": 0, "topicPartitions": [{"topic": "t", "partitions": [0]}]}
    assert ELECTION_NOT_NEEDED in error_codes(call(request | TIMEOUT, ELECTION_NOT_NEEDED))


@exchange("AlterPartitionReassignments")
@exchange("ListPartitionReassignments")
def reassignments(call, lab, version):
    topic = new_topic(lab)
    lab.ctl("start 2")
    lab.ctl("cut 2 1 --one-way")
    lab.ctl(f"produce {topic} x")
    topics = [{"name": topic, "partitions": [{"partitionIndex": 0, "replicas": [2]}]}]
    call({"topics": topics} | TIMEOUT, api="AlterPartitionReassignments")
    [listed] = call({"topics": None} | TIMEOUT, api="ListPartitionReassignments")["topics"]
    assert listed["partitions"][0]["addingReplicas"] == [2]
    lab.ctl("heal")
    lab.expect(f"replicas:{topic}-0 == 2 within 20s")
    lab.ctl("stop 2")


@exchange("FindCoordinator")
def find_coordinator(call, lab, version):
    assert call({"key": "g", "keyType": 0})["nodeId"] == 1


def join(call, version=3):
    """Returns the fields that name a new group's only member."""
    request = {"groupId": next(names), "memberId": "", "groupInstanceId": None, "reason": None}
    request |= {"sessionTimeoutMs": 60_000, "rebalanceTimeoutMs": 60_000, "protocolType": "p"}
    request["protocols"] = [{"name": "range", "metadata": {"$bytes": "wants"}}]
    reply = call(request, MEMBER_ID_REQUIRED, api="JoinGroup", version=version)
    assert (reply["errorCode"] == MEMBER_ID_REQUIRED) == (version >= 4)
    if version >= 4:
        reply = call(request | {"memberId": reply["memberId"]}, api="JoinGroup", version=version)
    assert reply["leader"] == reply["memberId"] and reply["members"][0]["metadata"] == "wants"
    member = {"groupId": request["groupId"], "memberId": reply["memberId"], "groupInstanceId": None}
    return member | {"generationId": reply["generationId"]}


def stable_member(call, version=3):
    member = join(call)
    shares = [{"memberId": member["memberId"], "assignment": {"$bytes": "gets"}}]
    request = member | {"protocolType": "p", "protocolName": "range", "assignments": shares}
    assert call(request, api="SyncGroup", version=version)["assignment"] == "gets"
    return member


@exchange("JoinGroup")
def join_group(call, lab, version):
    assert join(call, version)["generationId"] == 1


@exchange("SyncGroup")
def sync_group(call, lab, version):
    assert lab.get(f"members:{stable_member(call, version)['groupId']}") == "1"


@exchange("Heartbeat")
def heartbeat(call, lab, version):
    member = stable_member(call)
    call(member)
    assert call(member | {"generationId": 7}, 22)["errorCode"] == 22  # ILLEGAL_GENERATION


@exchange("LeaveGroup")
def leave_group(call, lab, version):
    member = stable_member(call)
    call(
        member
        if version < 3
        else {**member, "memberId": "", "members": [member | {"reason": None}]}
    )
    assert lab.get(f"members:{member['groupId']}") == "0"


@exchange("DescribeGroups")
def describe_groups(call, lab, version):
    member = stable_member(call)
    [group] = call({"groups": [member["groupId"]], "includeAuthorizedOperations": False})["groups"]
    assert (group["groupState"], group["members"][0]["memberAssignment"]) == ("Stable", "gets")


@exchange("ListGroups")
def list_groups(call, lab, version):
    name = stable_member(call)["groupId"]
    assert name in [x["groupId"] for x in call({"statesFilter": [], "typesFilter": []})["groups"]]


def commit(call, version=2):
    """Returns a new group, which has committed offset 2 of t-0."""
    partition = {"partitionIndex": 0, "committedOffset": 2, "committedMetadata": "note"}
    partition |= {"committedLeaderEpoch": -1, "commitTimestamp": -1}
    request = {"groupId": next(names), "generationIdOrMemberEpoch": -1, "memberId": ""}
    request |= {"groupInstanceId": None, "retentionTimeMs": -1}
    request["topics"] = [{"name": "t", "partitions": [partition]}]
    call(request, api="OffsetCommit", version=version)
    return request["groupId"]


def committed(call, group, version=1):
    topics = [{"name": "t", "partitionIndexes": [0]}]
    request = {"groupId": group, "topics": topics, "requireStable": False}
    [partition] = call(request, api="OffsetFetch", version=version)["topics"][0]["partitions"]
    return partition["committedOffset"], partition["metadata"]


@exchange("OffsetCommit")
def offset_commit(call, lab, version):
    assert committed(call, commit(call, version)) == (2, "note")


@exchange("OffsetFetch")
def offset_fetch(call, lab, version):
    assert committed(call, commit(call), version) == (2, "note")


@exchange("OffsetDelete")
def offset_delete(call, lab, version):
    group = commit(call)
    call({"groupId": group, "topics": [{"name": "t", "partitions": [{"partitionIndex": 0}]}]})
    assert committed(call, group)[0] == -1


@exchange("DeleteGroups")
def delete_groups(call, lab, version):
    group = commit(call)
    call({"groupsNames": [group]})
    assert lab.get(f"members:{group}") == "none"


def new_producer(call, lab):
    if "__transaction_state" not in lab.ctl("topic list").stdout:
        lab.ctl("topic create __transaction_state --assignment 1")
    producer = TransactionalProducer(next(names), new_topic(lab))
    init = partial(call, producer.init(), LOAD_IN_PROGRESS, api="InitProducerId", version=4)
    wait_for(lambda: producer.take(init()).id != -1, "the coordinator")
    return producer


def open_transaction(call, lab, version=3):
    producer = new_producer(call, lab)
    call(producer.add(version), api="AddPartitionsToTxn", version=version)
    call(producer.write(), api="Produce", version=9)
    return producer


def stable_offset(call, producer):
    reply = call(producer.fetch(), api="Fetch", version=11)
    return reply["responses"][0]["partitions"][0]["lastStableOffset"]


@exchange("AddPartitionsToTxn")
def add_partitions_to_txn(call, lab, version):
    assert stable_offset(call, open_transaction(call, lab, version)) == 0


@exchange("EndTxn")
def end_txn(call, lab, version):
    producer = open_transaction(call, lab)
    assert producer.take(call(producer.end(True))).epoch == (1 if version >= 5 else 0)
    wait_for(lambda: stable_offset(call, producer) == 2, "the marker")


@exchange("WriteTxnMarkers")
def write_txn_markers(call, lab, version):
    producer = open_transaction(call, lab)
    call(producer.marker(False))
    assert stable_offset(call, producer) == 2


def commit_in_transaction(call, lab, add_version=3, commit_version=3):
    producer = new_producer(call, lab)
    if commit_version < 5:
        call(producer.add_offsets(), api="AddOffsetsToTxn", version=add_version)
    call(producer.commit_offset(2), api="TxnOffsetCommit", version=commit_version)
    call(producer.end(True), api="EndTxn", version=3)

    def offset():
        reply = call(producer.fetch_offset(False), api="OffsetFetch", version=7)
        return reply["topics"][0]["partitions"][0]["committedOffset"]

    wait_for(lambda: offset() == 2, "the marker")


@exchange("AddOffsetsToTxn")
def add_offsets_to_txn(call, lab, version):
    commit_in_transaction(call, lab, add_version=version)


@exchange("TxnOffsetCommit")
def txn_offset_commit(call, lab, version):
    commit_in_transaction(call, lab, commit_version=version)


@exchange("DescribeTransactions")
def describe_transactions(call, lab, version):
    producer = open_transaction(call, lab)
    [state] = call(producer.describe())["transactionStates"]
    assert (state["transactionState"], state["topics"][0]["topic"]) == ("Ongoing", producer.topic)


@exchange("ListTransactions")
def list_transactions(call, lab, version):
    producer = open_transaction(call, lab)
    request = {"stateFilters": ["Ongoing"], "producerIdFilters": [producer.id]}
    [listed] = call(request | {"durationFilter": -1})["transactionStates"]
    assert listed["transactionalId"] == producer.name


@exchange("DescribeProducers")
def describe_producers(call, lab, version):
    producer = open_transaction(call, lab)
    [state] = call(producer.describe_producers())["topics"][0]["partitions"][0]["activeProducers"]
    assert (state["producerId"], state["currentTxnStartOffset"]) == (producer.id, 0)


# Brokers send these to each other, so here only an order that must be refused can be tried.
STALE = {"controllerId": 9, "isKRaftController": False, "controllerEpoch": 0, "brokerEpoch": 0}
STALE |= {"brokerId": 1, "type": 0, "topicStates": [], "topics": []}
STALE |= {"liveLeaders": [], "liveBrokers": [], "directories": []}
STALE |= {"currentMetadataOffset": 0, "wantFence": False, "wantShutDown": False}


def stale_order(call, lab, version):
    assert call(STALE, 77)["errorCode"] == 77  # STALE_BROKER_EPOCH


# In KRaft mode a broker serves none of these.
ONLY_WITH_ZOOKEEPER = """
    LeaderAndIsr StopReplica UpdateMetadata ControlledShutdown AlterPartition AllocateProducerIds
""".split()
EXCHANGES |= dict.fromkeys(ONLY_WITH_ZOOKEEPER, stale_order)
