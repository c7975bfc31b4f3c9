// Fetch: a consumer reads, or a follower copies. A follower's fetch is also the only way in which a
// leader learns how far it has got.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

// From version 13 on, a topic goes by its id and not by its name.
template <class Partition>
struct FetchTopic {
  std::string name;
  std::vector<Partition> partitions;
  Uuid id{};
  static void describe(auto& wire, auto& self) {
    if (wire.version() <= 12) wire.field(self.name);
    if (wire.version() >= 13) wire.field(self.id);
    wire.field(self.partitions);
  }
};

struct CurrentLeader {
  BrokerId id = kNoBroker;
  LeaderEpoch epoch = kNoLeaderEpoch;
  static void describe(auto& wire, auto& self) {
    wire.field(self.id);
    wire.field(self.epoch);
  }
};

// A snapshot of the metadata log stands for all records below `end`.
struct SnapshotId {
  Offset end = kNoOffset;
  LeaderEpoch epoch = kNoLeaderEpoch;  // That of the last of those records.
  auto operator<=>(const SnapshotId&) const = default;
  static void describe(auto& wire, auto& self) {
    wire.field(self.end);
    wire.field(self.epoch);
  }
};

struct FetchResponse {
  struct EpochEnd {
    LeaderEpoch epoch = kNoLeaderEpoch;
    Offset end = kNoOffset;
    static void describe(auto& wire, auto& self) {
      wire.field(self.epoch);
      wire.field(self.end);
    }
  };
  struct AbortedTransaction {
    std::int64_t producer_id = 0;
    Offset first_offset = kNoOffset;
    static void describe(auto& wire, auto& self) {
      wire.field(self.producer_id);
      wire.field(self.first_offset);
    }
  };
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    Offset high_watermark = kNoOffset;
    Offset last_stable_offset = kNoOffset;
    Offset log_start = kNoOffset;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions;
    BrokerId preferred_read_replica = kNoBroker;
    Bytes records;
    std::optional<EpochEnd> diverging_epoch;  // The last epoch that both logs may share.
    std::optional<CurrentLeader> current_leader;
    std::optional<SnapshotId> snapshot;  // The follower must fetch this in place of records.
    Cause cause;                         // The election of the quorum's leader.
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.high_watermark);
      wire.field(self.last_stable_offset);
      if (wire.version() >= 5) wire.field(self.log_start);
      wire.field(self.aborted_transactions);
      if (wire.version() >= 11) wire.field(self.preferred_read_replica);
      wire.field(self.records);
      wire.tagged(0, self.diverging_epoch);
      wire.tagged(1, self.current_leader);
      wire.tagged(2, self.snapshot);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  struct NodeEndpoint {
    BrokerId id = kNoBroker;
    std::string host;
    std::int32_t port = 0;
    std::optional<std::string> rack;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.host);
      wire.field(self.port);
      wire.field(self.rack);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::int32_t session_id = 0;
  std::vector<FetchTopic<Partition>> topics;
  std::optional<std::vector<NodeEndpoint>> node_endpoints;  // Of the current leaders.
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    if (wire.version() >= 7) wire.field(self.error);
    if (wire.version() >= 7) wire.field(self.session_id);
    wire.field(self.topics);
    if (wire.version() >= 16) wire.tagged(0, self.node_endpoints);
  }
};

struct FetchRequest {
  static constexpr Api kApi{
      .key = ApiKey::kFetch, .version_min = 4, .version_max = 12, .version_flexible = 12};
  using Response = FetchResponse;

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch current_leader_epoch = kNoLeaderEpoch;  // Reveals that either side is stale.
    Offset fetch_offset = kNoOffset;
    LeaderEpoch last_fetched_epoch = kNoLeaderEpoch;  // Reveals that the logs have diverged.
    Offset log_start = kNoOffset;
    std::int32_t bytes_max = 0;
    std::optional<Uuid> directory_id;
    std::optional<Offset> high_watermark;  // The leader answers at once if its own is higher.
    bool operator==(const Partition&) const = default;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      if (wire.version() >= 9) wire.field(self.current_leader_epoch);
      wire.field(self.fetch_offset);
      if (wire.version() >= 12) wire.field(self.last_fetched_epoch);
      if (wire.version() >= 5) wire.field(self.log_start);
      wire.field(self.bytes_max);
      if (wire.version() >= 17) wire.tagged(0, self.directory_id);
      if (wire.version() >= 18) wire.tagged(1, self.high_watermark);
    }
  };
  struct ReplicaState {
    BrokerId id = kNoBroker;
    BrokerEpoch epoch = kNoBrokerEpoch;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.epoch);
    }
  };
  BrokerId replica_id = kNoBroker;  // None for a consumer. Version 15 has `replica_state` instead.
  std::int32_t wait_max_ms = 0;
  std::int32_t bytes_min = 0;
  std::int32_t bytes_max = INT32_MAX;
  Isolation isolation_level = Isolation::kReadUncommitted;
  std::int32_t session_id = 0;
  std::int32_t session_epoch = -1;  // -1 wants no session, and 0 a new one.
  std::vector<FetchTopic<Partition>> topics;
  std::vector<FetchTopic<std::int32_t>> forgotten_topics;
  std::string rack;
  std::optional<std::string> cluster_id;
  std::optional<ReplicaState> replica_state;

  [[nodiscard]] BrokerId replica() const { return replica_state ? replica_state->id : replica_id; }

  static void describe(auto& wire, auto& self) {
    if (wire.version() <= 14) wire.field(self.replica_id);
    wire.field(self.wait_max_ms);
    wire.field(self.bytes_min);
    wire.field(self.bytes_max);
    wire.field(self.isolation_level);
    if (wire.version() >= 7) wire.field(self.session_id);
    if (wire.version() >= 7) wire.field(self.session_epoch);
    wire.field(self.topics);
    if (wire.version() >= 7) wire.field(self.forgotten_topics);
    if (wire.version() >= 11) wire.field(self.rack);
    wire.tagged(0, self.cluster_id);
    if (wire.version() >= 15) wire.tagged(1, self.replica_state);
  }
};

}  // namespace brokerlab::wire
