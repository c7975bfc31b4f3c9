// All that `why` can say about a consumer group, as data. See claims.h.
#pragma once
#include <optional>
#include <string>
#include <variant>

#include "brokerd/base/event.h"
#include "brokerd/log/checkpoint.h"

namespace brokerlab::lab::claim {
namespace group {

// What stops a group, or may. A claim about a partition follows each in the headline.
struct NoCoordinator {
  TopicPartition home;
};
struct NeedsCoordinator {
  BrokerId broker;
};
struct NeedsWrites {
  TopicPartition home;
};
struct ZombieCoordinator {
  BrokerId broker;
};
struct Reads {
  TopicPartition partition;
};
struct NoOffsetsTopic {};
struct TooFewBrokers {
  std::int64_t registered;
  std::int64_t factor;
};

// Its present state.
struct Coordinates {
  BrokerId broker;
  TopicPartition home;
};
struct Empty {};
struct Stable {
  std::int64_t generation;
  std::int64_t members;
};
struct AwaitsJoins {
  std::optional<std::int64_t> count;  // Nothing if a broker of release 1.1.0 coordinates it.
  std::string first_member;
};
struct AwaitsAssignment {
  std::string member;
};
struct WaitsAtMost {
  Duration timeout;
};
struct CommitOutOfRange {
  TopicPartition partition;
  Offset committed;
  Offset limit;  // The log's end if the commit is higher, and the log's start if it is lower.
};

// Its past. Member ids and offsets are those that the coordinator recorded in that event.
struct Rebalanced {
  std::int64_t times;
  bool is_exact;
};
struct MemberRemoved {
  EventId event;
  std::string member;
  PartitionOffsets committed;
};
struct KeepsLeaving {
  std::string client;
  std::int64_t times;
  bool is_exact;
  TopicPartition partition;  // It has records beyond `committed`.
  Offset committed;
};
struct GaveReason {
  std::string reason;
};
struct CoordinatorWasHindered {
  BrokerId broker;
  Instant time;
};
struct AppWasSilenced {
  EventId event;
  std::string app;
};
struct SilenceUnexplained {
  BrokerId broker;
  Instant from;
};
struct FailedCommit {
  EventId event;
  std::string error;
  PartitionOffsets offered;
  PartitionOffsets committed;
};
struct CommitsLost {
  TopicPartition home;
  LeaderEpoch epoch;
  Offset to;
  BrokerId acknowledged_by;
  Instant first_accepted;
};
struct Loaded {
  EventId event;
  BrokerId broker;
  PartitionOffsets committed;
};
struct Rewound {
  EventId event;
  PartitionOffsets previous;
  PartitionOffsets committed;
};
struct CommitsDeleted {
  EventId event;
  PartitionOffsets previous;
};
struct ReadAgain {
  std::int64_t times;
  TopicPartition partition;
  Offset from;
  Offset to;
};
struct BetweenReads {
  EventId event;
  Instant read_before;
  Instant read_again;
};
struct StartedAtCommit {
  EventId event;
  TopicPartition partition;
  Offset committed;
};
struct RereadUnexplained {
  TopicPartition partition;
  Offset from;
  Instant read_again;
};

using Any =
    std::variant<NoCoordinator, NeedsCoordinator, NeedsWrites, ZombieCoordinator, Reads,
                 NoOffsetsTopic, TooFewBrokers, Coordinates, Empty, Stable, AwaitsJoins,
                 AwaitsAssignment, WaitsAtMost, CommitOutOfRange, Rebalanced, MemberRemoved,
                 KeepsLeaving, GaveReason, CoordinatorWasHindered, AppWasSilenced,
                 SilenceUnexplained, FailedCommit, CommitsLost, Loaded, Rewound, CommitsDeleted,
                 ReadAgain, BetweenReads, StartedAtCommit, RereadUnexplained>;

}  // namespace group

struct OfGroup {
  std::string name;
  group::Any claim;
};

[[nodiscard]] std::string say_of_group(const OfGroup& that);

}  // namespace brokerlab::lab::claim
