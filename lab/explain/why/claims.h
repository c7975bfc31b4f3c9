// All that `why` can say about a cluster, as data. Each sentence of an answer is made from one
// claim, so the simulator can check an answer without reading it: see lab/search/seeded/why.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"
#include "lab/cluster/snapshot.h"
#include "lab/explain/audit/write_range.h"
#include "lab/explain/why/group_claims.h"
#include "lab/explain/why/kraft_claims.h"
#include "lab/explain/why/transaction_claims.h"
#include "shm/faults.h"

namespace brokerlab::lab::claim {

// What stands in a broker's way.
struct Down {
  BrokerId broker;
};
struct Paused {
  BrokerId broker;
};
struct CannotConnect {
  shm::Party opener;
  shm::Party acceptor;
};
struct HasFault {
  shm::Fault fault;
};  // Of any kind except a cut.
struct RegistryDown {};
struct UnreadableZnode {
  std::string path;
};

// A broker.
struct SessionEnds {
  BrokerId broker;
  std::optional<Duration> left;  // Nothing during an outage, in which no session ends.
};
struct NotRegistered {
  BrokerId broker;
};
struct KeepsSession {
  BrokerId broker;
};
struct HasFaults {
  BrokerId broker;
  std::vector<std::string> phrases;
};
struct FolderSwapped {
  BrokerId broker;
  BrokerId owner;
};
struct NeverTold {
  BrokerId broker;
};
struct IsController {
  BrokerId broker;
};
struct BelievesItIsController {
  BrokerId broker;
};
struct NoController {};
struct Serves {
  BrokerId broker;
  std::int64_t replicas;
  std::int64_t leaderships;
};

// Who leads.
struct Leads {
  BrokerId broker;
  TopicPartition partition;
  bool knows_it;
};
struct Offline {
  TopicPartition partition;
};
struct RegistryStillNames {
  BrokerId broker;
  TopicPartition partition;
};
struct IsrIs {
  TopicPartition partition;
  BrokerList isr;
};
struct AllInRack {
  TopicPartition partition;
  std::string rack;
};
struct PreferredInSync {
  BrokerId broker;
  TopicPartition partition;
};
struct Zombie {
  BrokerId broker;
  TopicPartition partition;
};
struct LeaderNotTold {
  BrokerId broker;
  TopicPartition partition;
};
struct SilentLeader {
  BrokerId broker;
  TopicPartition partition;
};
struct UnreachableLeader {
  BrokerId broker;
  TopicPartition partition;
  bool for_clients;  // Otherwise no registered follower can reach it.
};
struct DidNotAnswer {
  BrokerId broker;
  TopicPartition partition;
};
struct SlowLeader {
  BrokerId broker;
  TopicPartition partition;
};

// The ISR.
struct OutsideIsr {
  BrokerId broker;
  TopicPartition partition;
};
struct Behind {
  BrokerId broker;
  TopicPartition partition;
  std::int64_t records;
};
struct Throttled {
  TopicPartition partition;
};
// It has not taken its role in the latest leader epoch.
struct MissedEpoch {
  BrokerId broker;
  TopicPartition partition;
  LeaderEpoch epoch;
};
struct HasOldFolder {
  BrokerId broker;
  TopicPartition partition;
};
struct HinderedInIsr {
  BrokerId broker;
  TopicPartition partition;
  bool is_only_slowed = false;
};
struct AcksAllWaits {
  BrokerId broker;
  TopicPartition partition;
};
struct LeaderStillCounts {
  BrokerId broker;
  TopicPartition partition;
};
struct IsrChangeOpen {
  BrokerId broker;
  TopicPartition partition;
};
struct RefusesAcksAll {
  TopicPartition partition;
};
struct BelowMinIsr {
  TopicPartition partition;
  BrokerList isr;
  std::size_t min_isr;
};

// Records. `names` are their values, for records of the lab's own clients.
struct Lost {
  TopicPartition partition;
  WriteRange range;
  std::string names;
};
struct MoreLost {
  TopicPartition partition;
  std::int64_t records;
};
struct MaybeLost {
  std::string sentence;
};  // From the audit.
struct BeganWithout {
  BrokerId broker;
  TopicPartition partition;
  LeaderEpoch epoch;
  Offset log_end;
};
struct ElectedUnclean {
  BrokerId broker;
  TopicPartition partition;
  LeaderEpoch epoch;
};
struct LostItsData {
  BrokerId broker;
  Instant after;
  bool by_power_cut;
};
struct DidNotLead {
  BrokerId broker;
  TopicPartition partition;
  Instant time;
};
struct TakenBack {
  TopicPartition partition;
  WriteRange range;
};  // The range's client is the reader.
struct LeftDuplicates {
  TopicPartition partition;
  std::string client;
  std::int64_t copies;
};
struct StillHolds {
  BrokerId broker;
  TopicPartition partition;
  WriteRange range;
};
struct Unreadable {
  TopicPartition partition;
  Offset high_watermark;
};
struct RecordsUnknown {
  TopicPartition partition;
};
struct Duplicated {
  TopicPartition partition;
  std::vector<RecordId> records;
  std::string names;
};

// What an operator has asked for.
struct Moving {
  TopicPartition partition;
  BrokerList target;
  BrokerList awaited;
};
struct Deleting {
  std::string topic;
};
struct Healthy {
  std::string topic;
  std::int64_t partitions;
};

// Where a chain of causes begins, if not with an action of the lab.
struct FromOutside {
  enum class What { kKilled, kPaused, kTerminated, kDiskFailed };
  BrokerId broker;
  What what;
};
struct JournalsEnd {
  Instant since;
};
struct CauseUnknown {
  BrokerId silent =
      kNoBroker;  // If it is a broker's silence that has no cause, and until when it lasted.
  Instant time;
};

// A rule of Kafka. It holds for every cluster, and so says nothing about this one.
struct Rule {
  std::string_view sentence;
};

using Any =
    std::variant<Down, Paused, CannotConnect, HasFault, RegistryDown, UnreadableZnode, SessionEnds,
                 NotRegistered, KeepsSession, HasFaults, FolderSwapped, NeverTold, IsController,
                 BelievesItIsController, NoController, Serves, Leads, Offline, RegistryStillNames,
                 IsrIs, AllInRack, PreferredInSync, Zombie, LeaderNotTold, SilentLeader,
                 UnreachableLeader, DidNotAnswer, SlowLeader, OutsideIsr, Behind, Throttled,
                 MissedEpoch, HasOldFolder, HinderedInIsr, AcksAllWaits, LeaderStillCounts,
                 IsrChangeOpen, RefusesAcksAll, BelowMinIsr, Lost, MoreLost, MaybeLost,
                 BeganWithout, ElectedUnclean, LostItsData, DidNotLead, TakenBack, LeftDuplicates,
                 StillHolds, Unreadable, RecordsUnknown, Duplicated, Moving, Deleting, Healthy,
                 FromOutside, JournalsEnd, CauseUnknown, Rule, OfGroup, OfKraft, OfTransaction>;

}  // namespace brokerlab::lab::claim

namespace brokerlab::lab {

using Claim = claim::Any;
using Claims = std::vector<Claim>;

// Null unless the claim is of that kind, which must be one of KRaft mode.
template <class Kind>
[[nodiscard]] const Kind* kraft_claim_in(const Claim& claim) {
  return std::get_if<Kind>(std::get_if<claim::OfKraft>(&claim));
}

// The sentences of the claims, each once. The cluster gives the mode, and which nodes are brokers.
[[nodiscard]] std::string sentences_of(const Claims& claims, const Snapshot& cluster);

}  // namespace brokerlab::lab
