"""The requests of one transactional producer, with the field names of Kafka's schemas."""

import raw

TRANSACTIONAL = 0x10


class TransactionalProducer:
    def __init__(self, name, topic):
        self.name, self.topic, self.id, self.epoch = name, topic, -1, -1

    def take(self, reply):
        """The id and epoch of a reply to InitProducerId, or to the newer EndTxn."""
        if reply.get("producerId", -1) != -1:
            self.id, self.epoch = reply["producerId"], reply["producerEpoch"]
        return self

    def owner(self, **changes):
        fields = {"transactionalId": self.name, "producerId": self.id, "producerEpoch": self.epoch}
        return fields | changes

    def init(self, **changes):
        fields = {"transactionTimeoutMs": 600_000, "producerId": -1, "producerEpoch": -1}
        return self.owner(**fields | changes)

    def add(self, version, partitions=(0,), verify=False, **changes):
        fields = self.owner(topics=[{"name": self.topic, "partitions": partitions}], **changes)
        if version >= 4:
            return {"transactions": [fields | {"verifyOnly": verify}]}
        return {f"v3AndBelow{key[0].upper()}{key[1:]}": value for key, value in fields.items()}

    def write(self, sequence=0, epoch=None, **changes):
        producer = (self.id, self.epoch if epoch is None else epoch, sequence)
        batch = raw.batch(raw.record(b"a"), attributes=TRANSACTIONAL, producer=producer)
        partition = {"index": 0, "records": {"$bytes": batch.decode("latin-1")}}
        data = [{"name": self.topic, "partitionData": [partition]}]
        fields = {"transactionalId": self.name, "acks": -1, "timeoutMs": 30_000, "topicData": data}
        return fields | changes

    def add_offsets(self, **changes):
        return self.owner(groupId=self.name) | changes

    def commit_offset(self, offset, index=0, generation=-1, **changes):
        partition = {"partitionIndex": index, "committedOffset": offset}
        partition |= {"committedLeaderEpoch": -1, "committedMetadata": "note"}
        member = {"memberId": "", "groupInstanceId": None, "generationId": generation}
        member["generationIdOrMemberEpoch"] = generation
        topics = [{"name": self.topic, "partitions": [partition]}]
        return self.add_offsets(topics=topics, **member | changes)

    def fetch_offset(self, stable):
        topics = [{"name": self.topic, "partitionIndexes": [0]}]
        return {"groupId": self.name, "topics": topics, "requireStable": stable}

    def end(self, commit, **changes):
        return self.owner(committed=commit, **changes)

    def marker(self, commit, index=0, **changes):
        fields = {"producerId": self.id, "producerEpoch": self.epoch, "transactionResult": commit}
        fields |= {"topics": [{"name": self.topic, "partitionIndexes": [index]}]}
        return {"markers": [fields | {"coordinatorEpoch": 5, "transactionVersion": 0} | changes]}

    def describe(self):
        return {"transactionalIds": [self.name]}

    def describe_producers(self, index=0):
        return {"topics": [{"name": self.topic, "partitionIndexes": [index]}]}

    def fetch(self, offset=0):
        """With read_committed, in version 11."""
        partition = {"partition": 0, "fetchOffset": offset, "partitionMaxBytes": 10_000}
        partition |= {"currentLeaderEpoch": -1, "logStartOffset": -1}
        fields = {"replicaId": -1, "maxWaitMs": 0, "minBytes": 0, "maxBytes": 10_000, "rackId": ""}
        fields |= {"isolationLevel": 1, "sessionId": 0, "sessionEpoch": -1}
        topics = [{"topic": self.topic, "partitions": [partition]}]
        return fields | {"forgottenTopicsData": [], "topics": topics}
