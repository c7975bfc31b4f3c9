// The list of all kinds of event. Each kind is a struct in a header of brokerd/events. It has the
// name that journals use for it, and a `describe` that lists its facts in the journal's order.
//
// Only a kind that is in this list can be recorded, and every reader (events/reader.h) must deal
// with every kind in this list. So a new kind does not compile until all readers have dealt with
// it.
#pragma once
#include <type_traits>

namespace brokerlab::event {

template <class... Members>
struct Kinds {
  template <class Kind>
  static constexpr bool kContains = (std::is_same_v<Kind, Members> || ...);
};

using AllKinds = Kinds<
    // broker.h
    struct BrokerStarting, struct BrokerRegistered, struct StartRefused, struct LogRecovered,
    struct SessionExpired, struct SessionLost, struct ShutdownRequested, struct ShutdownTryFailed,
    struct BrokerStopped, struct BrokerHalted, struct TrapSprung, struct Crashed, struct Warning,
    struct ReachabilityReported,
    // controller.h
    struct ControllerElected, struct ControllerResigned, struct ControllerFenced,
    struct BrokerJoined, struct BrokerLeft, struct LeaderElected, struct ReplicaOffline,
    struct PartitionOffline, struct ElectionFailed, struct IsrShrunk, struct IsrExpanded,
    struct RequestUndelivered, struct ReassignmentStarted, struct ReassignmentFinished,
    struct TopicDeleting, struct TopicDeleted, struct LeaderEpochRaised,
    // quorum.h
    struct PreVoteStarted, struct CandidacyStarted, struct VoteGranted, struct VoteRefused,
    struct ControllerFound, struct MetadataAppended, struct MetadataTruncated,
    struct MetadataSnapshotFetched, struct BrokerFenced, struct BrokerUnfenced,
    struct BrokerShuttingDown, struct RegistrationRefused, struct UncleanShutdownDetected,
    struct ElrChanged, struct ReplicaSetAside,
    // replica.h
    struct BecameLeader, struct BecameFollower, struct IsrShrinkProposed, struct IsrExpandProposed,
    struct IsrChangeRefused, struct FollowerFenced, struct LogTruncated, struct LogRestarted,
    struct RecordsDeleted, struct LogCompacted, struct ProducersExpired, struct ReplicaDeleted,
    // group.h
    struct GroupCreated, struct GroupLoaded, struct GroupUnloaded, struct MemberJoined,
    struct MemberRejoined, struct MemberReplaced, struct MemberLeft, struct MemberExpired,
    struct MemberDropped, struct RebalanceStarted, struct GenerationStarted, struct GroupStable,
    struct GroupEmpty, struct CommitFailed, struct OffsetsRewound, struct OffsetsDeleted,
    struct GroupDeleted, struct OffsetsTopicNeeded, struct OffsetsTopicRefused,
    // transaction.h
    struct ProducerInitialized, struct TransactionChanged, struct ProducerFenced,
    struct ProducerRefused, struct TransactionLoaded, struct TransactionUnloaded,
    struct TransactionalIdExpired, struct MarkerRefused, struct TransactionTopicNeeded,
    struct TransactionTopicRefused,
    // registry.h
    struct ZnodeChanged, struct ClientAction, struct ClientSession, struct ClientHolds,
    struct ClientWatches, struct ClientNotified, struct ClientRefused, struct ResourceWrite,
    // ctl.h
    struct LabUp, struct LabDown, struct Start, struct Stop, struct Kill, struct Pause,
    struct Resume, struct Wipe, struct Swap, struct Powercut, struct Isolate, struct Cut,
    struct Split, struct Slow, struct DiskFault, struct Trap, struct Outage, struct Heal,
    struct Glitch, struct Freeze, struct Thaw, struct Speed, struct TopicRequested,
    struct PartitionsRequested, struct DeletionRequested, struct ConfigRequested,
    struct ElectionRequested, struct ReassignmentRequested, struct ThrottleRequested,
    struct ThrottleLifted, struct LoadStarted, struct LoadStopped, struct WriterReplaced,
    struct App, struct Hidden>;

template <class Kind>
concept IsKind = AllKinds::kContains<Kind>;

}  // namespace brokerlab::event
