"""Classic bugs of replication. Each is a change to one file of the broker, made in a copy."""

from typing import NamedTuple


class Bug(NamedTuple):
    story: str
    path: str
    sound: str
    broken: str
    mode: str = "zookeeper"  # The mode in which the search must find it.


FETCHER = "brokerd/replication/replica_fetcher.cpp"
LEADERSHIP = "brokerd/replication/leadership.cpp"
PARTITION = "brokerd/replication/partition.cpp"
ELECTION = "brokerd/controller/election.cpp"
RAFT_RULES = "brokerd/raft/rules.cpp"
MEMBERSHIP = "brokerd/kraft/controller/membership.cpp"

BUGS = {
    "truncate-to-high-watermark": Bug(
        "A follower truncates to its high watermark, and not by epoch",
        FETCHER,
        'broker.settings.flag("lab.history.truncate.to.high.watermark")',
        "true",
    ),
    "never-truncate": Bug(
        "A follower does not compare epochs with its leader",
        FETCHER,
        "truncates_to_high_watermark_ ? kNoLeaderEpoch : last_epoch",
        "std::min(kNoLeaderEpoch, last_epoch)",
    ),
    "elect-outside-isr": Bug(
        "The first live replica is elected, in the ISR or not",
        ELECTION,
        "if (!contains(state.isr, candidate)) continue;",
        "",
    ),
    "elect-in-same-epoch": Bug(
        "A preferred election does not raise the leader epoch",
        ELECTION,
        "in_next_epoch(state);\n  next.leader = preferred;",
        "state;\n  next.leader = preferred;",
    ),
    "empty-isr": Bug(
        "The last member of the ISR is removed when it dies",
        ELECTION,
        "!rest.empty()) next.isr",
        "true) next.isr",
    ),
    "unfenced-registry": Bug(
        "The registry does not check the controller epoch",
        "brokerd/zookeeper/controller_store.cpp",
        "kControllerEpoch, epoch_node_version_)",
        "kControllerEpoch, shm::kAnyVersion)",
    ),
    "unfenced-broker": Bug(
        "A broker obeys a controller that has been replaced",
        "brokerd/zookeeper/handlers.cpp",
        "if (request.controller_epoch < broker.controller_epoch) {",
        "if (false) {",
    ),
    "same-controller-epoch": Bug(
        "A new controller keeps the old one's epoch",
        "brokerd/zookeeper/candidacy.cpp",
        "znode::parse_controller_epoch(epoch_node.data).value_or(ControllerEpoch{0})",
        "ControllerEpoch{0}",
    ),
    "zombie-shrinks-isr": Bug(
        "The controller lets a replaced leader change the ISR",
        "brokerd/controller/isr_change.cpp",
        "if (proposal.leader_epoch < state.leader_epoch) return Error::kFencedLeaderEpoch;",
        "if (proposal.leader_epoch < state.leader_epoch) return Error::kNone;",
    ),
    "join-before-high-watermark": Bug(
        "A follower joins the ISR before it has reached the high watermark",
        LEADERSHIP,
        "follower.log_end >= high_watermark && ",
        "",
    ),
    "join-before-epoch-start": Bug(
        "A follower joins the ISR at a new leader's stale high watermark",
        LEADERSHIP,
        " && follower.log_end >= leadership.epoch_start",
        "",
    ),
    "commit-past-pending-shrink": Bug(
        "The high watermark ignores a follower whose removal is only proposed",
        LEADERSHIP,
        "is_growing ? *leadership.proposed_isr : leadership.isr",
        "leadership.proposed_isr.value_or(leadership.isr)",
    ),
    "commit-past-pending-growth": Bug(
        "The high watermark ignores a follower whose joining is proposed",
        LEADERSHIP,
        "is_growing ? *leadership.proposed_isr : leadership.isr",
        "leadership.isr",
    ),
    "acknowledge-at-once": Bug(
        "acks=all is answered before the followers have the write",
        PARTITION,
        "if (log_.high_watermark() < end) return std::nullopt;",
        "",
    ),
    "read-uncommitted": Bug(
        "Consumers may read past the high watermark",
        "brokerd/api/fetch.cpp",
        "if (!is_from_follower(call)) return log.high_watermark();",
        "",
    ),
    "forget-producers": Bug(
        "A broker keeps no producer's sequence numbers",
        "brokerd/log/producer_states.cpp",
        "if (appended.producer_id <= kNoProducerId || appended.is_control()) return;",
        "return;",
    ),
    "commit-offset-at-once": Bug(
        "A group's commit is answered before it is replicated",
        "brokerd/replication/replica_manager.cpp",
        "found.partition->acks_all_outcome(end)",
        "found.partition->acks_all_outcome(Offset{0})",
    ),
    "miss-a-bounce": Bug(
        "The controller misses that a broker has left and returned between two looks",
        "brokerd/zookeeper/controller.cpp",
        " && registered.at(id).broker.epoch == known.epoch",
        "",
    ),
    "vote-for-short-log": Bug(
        "A voter does not compare a candidate's log with its own",
        RAFT_RULES,
        "bool is_as_recent(LogEnd candidate, LogEnd own) {",
        "bool is_as_recent(LogEnd candidate, LogEnd own) { return true;",
        "kraft",
    ),
    "vote-twice": Bug(
        "A voter votes twice in one epoch",
        RAFT_RULES,
        "if (voter.election.voted_for != kNoBroker) return VoteAnswer::kHasVoted;",
        "if (voter.role == QuorumRole::kCandidate) return VoteAnswer::kHasVoted;",
        "kraft",
    ),
    "vote-unsynced": Bug(
        "A voter answers before its vote is on disk",
        "brokerd/raft/raft_client.cpp",
        "if (is_voter(options_.id)) platform_.disk.finish_background_work();",
        "",
        "kraft",
    ),
    "fetch-unsynced": Bug(
        "A voter fetches again before it has synced",
        "brokerd/raft/follower.cpp",
        "if (is_voter(options_.id)) log_.sync();",
        "",
        "kraft",
    ),
    "commit-unsynced": Bug(
        "The quorum's leader counts records that it has not synced",
        "brokerd/raft/leader.cpp",
        "synced_ends{log_.synced_end()}",
        "synced_ends{log_.end()}",
        "kraft",
    ),
    "observers-count": Bug(
        "The quorum's leader counts observers as voters",
        "brokerd/raft/leader.cpp",
        "if (is_voter(id)) synced_ends.push_back",
        "synced_ends.push_back",
        "kraft",
    ),
    "commit-old-epoch": Bug(
        "A majority commits a record of an earlier epoch by itself",
        RAFT_RULES,
        "if (held <= epoch_start)",
        "if (held <= Offset{0})",
        "kraft",
    ),
    "never-diverge": Bug(
        "The quorum's leader compares only offsets, and not epochs",
        RAFT_RULES,
        "in_leader.epoch == follower.epoch && in_leader.end >= follower.end",
        "leader.end >= follower.end",
        "kraft",
    ),
    "snapshot-without-elr": Bug(
        "A snapshot leaves out the eligible leader replicas",
        "brokerd/kraft/metadata/cluster_image.cpp",
        "if_any(state.elr),",
        "if_any({}),",
        "kraft",
    ),
    "fence-in-place": Bug(
        "A fenced broker stays in its ISRs",
        MEMBERSHIP,
        "BrokerId broker) {\n  leave_isrs(result, broker);",
        "BrokerId broker) {",
        "kraft",
    ),
    "trust-unclean-start": Bug(
        "The controller takes every shutdown for a clean one",
        MEMBERSHIP,
        "old->epoch != request.previous_epoch",
        "false",
        "kraft",
    ),
    "fenced-joins-isr": Bug(
        "The controller lets a fenced broker join an ISR",
        "brokerd/kraft/controller/broker_requests.cpp",
        "return image.is_usable(each);",
        "return true;",
        "kraft",
    ),
    "commit-below-minimum": Bug(
        "The high watermark moves on while the ISR is below its minimum",
        LEADERSHIP,
        "leadership.isr.size() < policy.min_isr &&",
        "false &&",
        "kraft",
    ),
}
