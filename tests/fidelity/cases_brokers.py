"""Requests that brokers send to each other. They come last, for they mislead the cluster."""

import cases_transactions  # noqa: F401  # Its cases must come before these.
from cases_admin import UNKNOWN_ID
from conversation import cases
from exchanges import STALE

CURRENT = STALE | {"controllerId": 1, "controllerEpoch": 1, "brokerEpoch": -1}


def broker_epoch(talk, broker):
    """It is the zxid of the broker's znode, which no request tells."""
    return next(
        epoch
        for epoch in range(1000)
        if not talk.send("AllocateProducerIds", 0, {"brokerId": broker, "brokerEpoch": epoch})[
            "errorCode"
        ]
    )


def ask_as_stale_brokers(talk, request):
    talk.ask("old broker epoch", request | {"brokerEpoch": 0})
    talk.ask("future broker epoch", request | {"brokerEpoch": 10**12})
    talk.ask("unknown broker", request | {"brokerId": 9})
    talk.ask("not the controller", request, to=2)


@cases("AllocateProducerIds")
def allocate_producer_ids(talk):
    request = {"brokerId": 1, "brokerEpoch": broker_epoch(talk, 1)}
    talk.ask("plain", request)
    ask_as_stale_brokers(talk, request)


@cases("AlterPartition")
def alter_partition(talk):
    topic = talk.describe(talk.new_topic("shrunk", [1, 2]))["topicId"]
    sender = {"brokerId": 1, "brokerEpoch": broker_epoch(talk, 1)}

    def request(topic_id=topic, **changes):
        wanted = {"partitionIndex": 0, "leaderEpoch": 0, "partitionEpoch": 0, "newIsr": [1]}
        wanted |= {"leaderRecoveryState": 0} | changes
        return sender | {"topics": [{"topicId": topic_id, "partitions": [wanted]}]}

    talk.ask("no change", request(newIsr=[1, 2]))
    talk.ask("old leader epoch", request(leaderEpoch=-1))
    talk.ask("future leader epoch", request(leaderEpoch=5))
    talk.ask("future partition epoch", request(partitionEpoch=5))
    talk.ask("absent broker", request(newIsr=[1, 9]))
    talk.ask("recovering", request(leaderRecoveryState=1))
    talk.ask("unknown topic", request(UNKNOWN_ID))
    talk.ask("unknown partition", request(partitionIndex=7))
    ask_as_stale_brokers(talk, request())
    talk.ask("shrink", request())
    talk.ask("the same again", request())
    talk.ask("old partition epoch", request(newIsr=[1, 2]))


def ask_as_stale_controllers(talk, request):
    talk.ask("old broker epoch", request | {"brokerEpoch": 0})
    talk.ask("old controller epoch", request | {"controllerEpoch": 0})


@cases("LeaderAndIsr")
def leader_and_isr(talk):
    topic = talk.describe(talk.new_topic("ordered"))

    def request(topic_id=topic["topicId"], **changes):
        state = {"partitionIndex": 0, "controllerEpoch": 1, "leader": 1, "leaderEpoch": 3}
        state |= {"isr": [1], "partitionEpoch": 3, "replicas": [1], "isNew": False}
        state |= {"addingReplicas": [], "removingReplicas": [], "leaderRecoveryState": 0} | changes
        states = {"topicName": topic["name"], "topicId": topic_id, "partitionStates": [state]}
        return CURRENT | {"topicStates": [states]}

    talk.ask("lead", request())
    talk.ask("the same again", request())
    talk.ask("old leader epoch", request(leaderEpoch=1))
    talk.ask("not a replica", request(leaderEpoch=4, leader=2, replicas=[2], isr=[2]))
    talk.ask("another topic id", request(UNKNOWN_ID, leaderEpoch=5))
    ask_as_stale_controllers(talk, request(leaderEpoch=6))


@cases("StopReplica")
def stop_replica(talk):
    topic = talk.new_topic("stopped")

    def request(epoch, name=topic, deletes=False):
        states = [{"partitionIndex": 0, "leaderEpoch": epoch, "deletePartition": deletes}]
        return CURRENT | {"topicStates": [{"topicName": name, "partitionStates": states}]}

    talk.ask("present leader epoch", request(0))
    talk.ask("later leader epoch", request(1))
    talk.ask("unknown topic", request(1, "absent"))
    ask_as_stale_controllers(talk, request(2))
    talk.ask("delete", request(-2, deletes=True))


@cases("ControlledShutdown")
def controlled_shutdown(talk):
    request = {"brokerId": 2, "brokerEpoch": broker_epoch(talk, 2)}
    talk.ask("old broker epoch", request | {"brokerEpoch": 0})
    talk.ask("unknown broker", request | {"brokerId": 9})
    talk.ask("not the controller", request, to=2)
    talk.ask("plain", request)


@cases("UpdateMetadata")
def update_metadata(talk):
    talk.ask("no brokers", CURRENT)
    ask_as_stale_controllers(talk, CURRENT)
