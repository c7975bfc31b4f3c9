"""Requests of a group's members, and about groups."""

from conversation import cases


@cases("FindCoordinator")
def find_coordinator(talk):
    talk.ask("plain", {"key": "g", "keyType": 0})
    talk.ask("another broker", {"key": "g", "keyType": 0}, to=2)
    talk.ask("empty name", {"key": "", "keyType": 0})
    talk.ask("transaction", {"key": "x", "keyType": 1})
    talk.ask("unknown kind", {"key": "g", "keyType": 9})


def joining(group, **changes):
    request = {"groupId": group, "memberId": "", "groupInstanceId": None, "reason": None}
    request |= {"sessionTimeoutMs": 600_000, "rebalanceTimeoutMs": 600_000, "protocolType": "p"}
    return request | {"protocols": [{"name": "range", "metadata": {"$bytes": "wants"}}]} | changes


def joined(talk, label):
    """The fields that name the only member of a new group."""
    reply = talk.prepare("JoinGroup", 3, joining(talk.name(label)))
    member = {"groupId": talk.name(label), "memberId": reply["memberId"], "groupInstanceId": None}
    return member | {"generationId": reply["generationId"]}


def syncing(member, **changes):
    shares = [{"memberId": member["memberId"], "assignment": {"$bytes": "gets"}}]
    return member | {"protocolType": "p", "protocolName": "range", "assignments": shares} | changes


def stable(talk, label):
    member = joined(talk, label)
    talk.prepare("SyncGroup", 2, syncing(member))
    return member


def ask_as_impostors(talk, request):
    talk.ask("unknown member", request | {"memberId": "nobody"})
    talk.ask("unknown group", request | {"groupId": "absent"})
    talk.ask("empty group name", request | {"groupId": ""})
    talk.ask("unknown instance", request | {"groupInstanceId": "nobody"})
    talk.ask("not the coordinator", request, to=2)


@cases("JoinGroup")
def join_group(talk):
    member = stable(talk, "settled")
    group = talk.name("joined")
    reply = talk.ask("first", joining(group))
    talk.ask("with its id", joining(group, memberId=reply["memberId"]))
    if talk.version >= 5:
        static = joining(talk.name("static"), groupInstanceId="one")
        first = talk.ask("static", static)
        talk.prepare("SyncGroup", 3, syncing(static | first | {"generationId": 1}))
        talk.ask("static, restarted", static)
        talk.ask("static, fenced", static | {"memberId": first["memberId"]})
    ask_as_impostors(talk, joining(member["groupId"], memberId=member["memberId"]))
    talk.ask("short session", joining(group, sessionTimeoutMs=1))
    talk.ask("long session", joining(group, sessionTimeoutMs=2**31 - 1))
    talk.ask("another protocol type", joining(group, protocolType="q"))
    talk.ask("no protocols", joining(talk.name("mute"), protocols=[]))
    talk.ask("no protocol type", joining(talk.name("untyped"), protocolType=""))


@cases("SyncGroup")
def sync_group(talk):
    member = joined(talk, "synced")
    talk.ask("old generation", syncing(member, generationId=7))
    ask_as_impostors(talk, syncing(member))
    talk.ask("plain", syncing(member))
    talk.ask("again", syncing(member, assignments=[]))
    talk.ask("another protocol", syncing(member, protocolName="other"))
    talk.ask("no protocol", syncing(member, protocolName=None))
    talk.ask("left out", syncing(joined(talk, "forgotten"), assignments=[]))


@cases("Heartbeat")
def heartbeat(talk):
    member = stable(talk, "beating")
    talk.ask("plain", member)
    talk.ask("old generation", member | {"generationId": 7})
    talk.ask("before the sync", joined(talk, "unsynced"))
    ask_as_impostors(talk, member)


@cases("LeaveGroup")
def leave_group(talk):
    member = stable(talk, "left")

    def request(**changes):
        fields = member | changes | {"reason": None}
        return fields if talk.version < 3 else fields | {"memberId": "", "members": [fields]}

    talk.ask("unknown member", request(memberId="nobody"))
    talk.ask("unknown group", request(groupId="absent"))
    talk.ask("empty group name", request(groupId=""))
    talk.ask("not the coordinator", request(), to=2)
    if talk.version >= 3:
        talk.ask("unknown instance", request(groupInstanceId="nobody"))
        talk.ask("nobody", request() | {"members": []})
    talk.ask("plain", request())
    talk.ask("again", request())


def committing(group, topic="t", wanted=None, **changes):
    partition = {"partitionIndex": 0, "committedOffset": 2, "committedMetadata": "note"}
    partition |= {"committedLeaderEpoch": 4, "commitTimestamp": -1} | (wanted or {})
    request = {"groupId": group, "generationIdOrMemberEpoch": -1, "memberId": ""}
    request |= {"groupInstanceId": None, "retentionTimeMs": -1}
    return request | {"topics": [{"name": topic, "partitions": [partition]}]} | changes


def committed(talk, label):
    talk.prepare("OffsetCommit", 6, committing(talk.name(label)))
    return talk.name(label)


def fetching(group, topic="t", **changes):
    topics = [{"name": topic, "partitionIndexes": [0, 7]}]
    return {"groupId": group, "topics": topics, "requireStable": False} | changes


@cases("OffsetCommit")
def offset_commit(talk):
    group = talk.name("lone")
    talk.ask("with no member", committing(group))
    talk.ask("unknown topic", committing(group, "absent"))
    talk.ask("unknown partition", committing(group, wanted={"partitionIndex": 7}))
    talk.ask("long note", committing(group, wanted={"committedMetadata": "x" * 5000}))
    talk.ask("no note", committing(group, wanted={"committedMetadata": None}))
    talk.ask("then the offset", fetching(group), api="OffsetFetch", version=5)
    talk.ask("negative offset", committing(group, wanted={"committedOffset": -5}))
    member = stable(talk, "committing")
    request = committing(member["groupId"], generationIdOrMemberEpoch=1) | member
    talk.ask("as a member", request)
    talk.ask("old generation", request | {"generationIdOrMemberEpoch": 7})
    talk.ask("from outside", committing(member["groupId"]))
    talk.ask("before the sync", request | joined(talk, "unsynced"))
    ask_as_impostors(talk, request)


@cases("OffsetFetch")
def offset_fetch(talk):
    group = committed(talk, "fetched")
    talk.ask("plain", fetching(group))
    talk.ask("stable", fetching(group, requireStable=True))
    talk.ask("unknown topic", fetching(group, "absent"))
    talk.ask("unknown group", fetching("absent"))
    talk.ask("empty group name", fetching(""))
    talk.ask("not the coordinator", fetching(group), to=2)
    if talk.version >= 2:
        talk.ask("all", fetching(group, topics=None))


@cases("OffsetDelete")
def offset_delete(talk):
    def request(group, topic="t"):
        partitions = [{"partitionIndex": 0}, {"partitionIndex": 7}]
        return {"groupId": group, "topics": [{"name": topic, "partitions": partitions}]}

    group = committed(talk, "forgetting")
    talk.ask("unknown topic", request(group, "absent"))
    talk.ask("not the coordinator", request(group), to=2)
    talk.ask("plain", request(group))
    talk.ask("then the offset", fetching(group), api="OffsetFetch", version=5)
    talk.ask("unknown group", request("absent"))
    talk.ask("empty group name", request(""))
    talk.ask("with a member", request(stable(talk, "busy")["groupId"]))


@cases("DescribeGroups")
def describe_groups(talk):
    def request(*groups, operations=False):
        return {"groups": groups, "includeAuthorizedOperations": operations}

    group = stable(talk, "described")["groupId"]
    talk.ask("stable", request(group))
    talk.ask("operations", request(group, operations=True))
    talk.ask("before the sync", request(joined(talk, "unsynced")["groupId"]))
    talk.ask("only offsets", request(committed(talk, "idle")))
    talk.ask("unknown", request("absent"))
    talk.ask("empty group name", request(""))
    talk.ask("not the coordinator", request(group), to=2)


@cases("DeleteGroups")
def delete_groups(talk):
    group = committed(talk, "deleted")
    talk.ask("not the coordinator", {"groupsNames": [group]}, to=2)
    talk.ask("plain", {"groupsNames": [group]})
    talk.ask("again", {"groupsNames": [group]})
    talk.ask("with a member", {"groupsNames": [stable(talk, "busy")["groupId"]]})
    talk.ask("empty group name", {"groupsNames": [""]})


@cases("ListGroups")
def list_groups(talk):
    request = {"statesFilter": [], "typesFilter": []}
    talk.ask("all", request)
    talk.ask("another broker", request, to=2)
    for state in "Stable", "empty", "no such":
        talk.ask(f"in state {state}", request | {"statesFilter": [state]})
    for kind in "Classic", "consumer":
        talk.ask(f"of type {kind}", request | {"typesFilter": [kind]})
