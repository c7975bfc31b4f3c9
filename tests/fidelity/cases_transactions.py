"""The requests of transactions, in both modes. Broker 1 is their coordinator."""

from conversation import cases
from exchanges import TIMEOUT
from systems import KRAFT
from transaction_requests import TransactionalProducer

STATE = "__transaction_state"


def in_both_modes(*apis):
    return lambda function: cases(*apis)(cases(*apis, mode=KRAFT)(function))


def new_producer(talk, label="x"):
    for name in (STATE, "__consumer_offsets"):
        if talk.describe(name)["errorCode"]:
            topic = {"name": name, "numPartitions": -1, "replicationFactor": -1, "configs": []}
            # Kafka expects as many partitions as its setting says, until it restarts.
            topic["assignments"] = [{"partitionIndex": i, "brokerIds": [1]} for i in range(50)]
            talk.prepare("CreateTopics", 2, {"topics": [topic], "validateOnly": False} | TIMEOUT)
    producer = TransactionalProducer(talk.name(label), talk.new_topic(label))
    talk.prepare("DescribeProducers", 0, producer.describe_producers())  # Broker 1 leads it.
    return producer.take(talk.prepare("InitProducerId", 4, producer.init()))


def open_transaction(talk, label="x"):
    producer = new_producer(talk, label)
    talk.prepare("AddPartitionsToTxn", 3, producer.add(3))
    talk.prepare("Produce", 9, producer.write())
    return producer


def await_state(talk, producer, state):
    def now():
        reply = talk.send("DescribeTransactions", 0, producer.describe())
        return reply["transactionStates"][0]["transactionState"]

    talk.until(lambda: now() == state)


def describe(talk, case, producer, **where):
    reply = talk.ask(case, producer.describe(), api="DescribeTransactions", version=0, **where)
    [state] = reply["transactionStates"]
    state["transactionStartTimeMs"] = min(state["transactionStartTimeMs"], 1)


def describe_producers(talk, case, request, **where):
    reply = talk.ask(case, request, api="DescribeProducers", version=0, **where)
    for each in reply["topics"][0]["partitions"][0]["activeProducers"]:
        each["lastTimestamp"] = min(each["lastTimestamp"], 1)


def write(talk, case, request, version=9):
    talk.ask(case, request, api="Produce", version=version)


@in_both_modes("AddPartitionsToTxn")
def add_partitions(talk):
    producer, version = new_producer(talk), talk.version
    talk.ask("unknown partition", producer.add(version, partitions=[0, 9]))
    talk.ask("unknown id", producer.add(version, transactionalId="nobody"))
    talk.ask("another producer", producer.add(version, producerId=producer.id + 1))
    talk.ask("another epoch", producer.add(version, producerEpoch=7))
    talk.ask("not the coordinator", producer.add(version), to=2)
    write(talk, "write before it", producer.write())
    write(talk, "write with no id", producer.write(transactionalId=None))
    if version >= 4:
        talk.ask("verify before it", producer.add(version, verify=True))
    talk.ask("plain", producer.add(version))
    talk.ask("again", producer.add(version))
    if version >= 4:
        talk.ask("verify after it", producer.add(version, verify=True))
    write(talk, "write in another epoch", producer.write(epoch=7))
    describe(talk, "state", producer)


@in_both_modes("EndTxn")
def end_transaction(talk):
    idle = new_producer(talk, "idle")
    talk.ask("commit of nothing", idle.end(True))
    talk.ask("abort of nothing", idle.end(False))
    for commit, state in ((True, "CompleteCommit"), (False, "CompleteAbort")):
        producer = open_transaction(talk, state)
        talk.ask(f"{state} read while open", producer.fetch(), api="Fetch", version=11)
        talk.ask(f"{state} another epoch", producer.end(commit, producerEpoch=7))
        talk.ask(f"{state} another producer", producer.end(commit, producerId=producer.id + 1))
        talk.ask(state, producer.end(commit))
        await_state(talk, producer, state)
        talk.ask(f"{state} again", producer.end(commit))
        talk.ask(f"{state} the opposite", producer.end(not commit))
        write(talk, f"{state} late write", producer.write(1))
        talk.ask(f"{state} read", producer.fetch(), api="Fetch", version=11)
        describe(talk, f"{state} state", producer)
        describe_producers(talk, f"{state} producers", producer.describe_producers())
    if talk.version < 5:
        return
    producer = new_producer(talk, "newer")
    write(talk, "a write adds its partition", producer.write(), 12)
    producer.take(talk.ask("newer commit", producer.end(True)))
    await_state(talk, producer, "CompleteCommit")
    write(talk, "newer late write", producer.write(1, epoch=0), 12)
    write(talk, "newer next write", producer.write(), 12)
    describe(talk, "newer state", producer)
    talk.ask("newer late commit", producer.end(True, producerEpoch=0))
    late = producer.marker(False, transactionVersion=2)
    talk.ask("newer late marker", late, api="WriteTxnMarkers", version=2)


@in_both_modes("AddOffsetsToTxn")
def add_offsets(talk):
    producer = new_producer(talk)
    talk.ask("unknown id", producer.add_offsets(transactionalId="nobody"))
    talk.ask("another epoch", producer.add_offsets(producerEpoch=7))
    talk.ask("plain", producer.add_offsets())
    describe(talk, "state", producer)


@in_both_modes("TxnOffsetCommit")
def commit_offsets(talk):
    producer = new_producer(talk)

    def fetch(case, stable):
        talk.ask(case, producer.fetch_offset(stable), api="OffsetFetch", version=7)

    talk.prepare("OffsetFetch", 7, producer.fetch_offset(False))
    talk.ask("not added", producer.commit_offset(1))
    talk.prepare("AddOffsetsToTxn", 3, producer.add_offsets())
    talk.ask("another epoch", producer.commit_offset(1, producerEpoch=-5))
    talk.ask("unknown partition", producer.commit_offset(1, index=9))
    talk.ask("plain", producer.commit_offset(2))
    talk.ask("unknown member", producer.commit_offset(3, generation=1, memberId="nobody"))
    fetch("stable while open", True)
    fetch("any while open", False)
    talk.prepare("EndTxn", 3, producer.end(True))
    await_state(talk, producer, "CompleteCommit")
    fetch("committed", True)


@in_both_modes("WriteTxnMarkers")
def write_markers(talk):
    producer = open_transaction(talk)
    talk.ask("unknown partition", producer.marker(False, index=9))
    talk.ask("no replica", producer.marker(False), to=2)
    talk.ask("plain", producer.marker(False, producerEpoch=1))
    talk.ask("old producer epoch", producer.marker(False))
    talk.ask("old coordinator", producer.marker(False, producerEpoch=1, coordinatorEpoch=4))
    talk.ask("read", producer.fetch(), api="Fetch", version=11)


@in_both_modes("DescribeTransactions")
def describe_transactions(talk):
    def init(case, request):
        return talk.ask(case, request, api="InitProducerId", version=4)

    describe(talk, "empty", new_producer(talk, "idle"))
    describe(talk, "unknown", TransactionalProducer("nobody", "t"))
    describe(talk, "no id", TransactionalProducer("", "t"))
    producer = open_transaction(talk)
    describe(talk, "not the coordinator", producer, to=2)
    init("timeout too long", producer.init(transactionTimeoutMs=900_001))
    init("takeover", producer.init())
    await_state(talk, producer, "CompleteAbort")
    describe(talk, "fenced", producer)
    write(talk, "write of a zombie", producer.write(1))
    zombie = producer.init(producerId=producer.id, producerEpoch=producer.epoch)
    producer.take(init("takeover again", producer.init()))
    init("zombie", zombie)
    bump = producer.init(producerId=producer.id, producerEpoch=producer.epoch)
    init("new epoch", bump)
    init("new epoch again", bump)


@in_both_modes("DescribeProducers")
def describe_open_producers(talk):
    producer = open_transaction(talk)
    describe_producers(talk, "open", producer.describe_producers())
    describe_producers(talk, "unknown partition", producer.describe_producers(9))
    describe_producers(talk, "no replica", producer.describe_producers(), to=2)


@in_both_modes("ListTransactions")
def list_transactions(talk):
    producer = open_transaction(talk)
    request = {"stateFilters": [], "producerIdFilters": [producer.id], "durationFilter": -1}
    talk.ask("by producer", request)
    talk.ask("by state", request | {"stateFilters": ["Ongoing", "Odd"]})
    talk.ask("by another state", request | {"stateFilters": ["Empty"]})
    talk.ask("by age", request | {"durationFilter": 3_600_000})
