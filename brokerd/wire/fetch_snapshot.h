// FetchSnapshot: a node copies one piece of a snapshot of the metadata log from the quorum's
// leader.
#pragma once
#include "brokerd/wire/quorum.h"

namespace brokerlab::wire {

struct FetchSnapshotResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    SnapshotId snapshot{Offset{0}, LeaderEpoch{0}};
    std::int64_t size = 0;  // Of the whole file.
    std::int64_t position = 0;
    Bytes bytes;
    std::optional<CurrentLeader> current_leader;
    Cause cause;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.snapshot);
      wire.field(self.size);
      wire.field(self.position);
      wire.field(self.bytes);
      wire.tagged(0, self.current_leader);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<Topic<Partition>> topics;
  std::optional<std::vector<QuorumEndpoint>> node_endpoints;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.topics);
    if (wire.version() >= 1) wire.tagged(0, self.node_endpoints);
  }
};

struct FetchSnapshotRequest {
  static constexpr Api kApi{
      .key = ApiKey::kFetchSnapshot, .version_min = 0, .version_max = 1, .version_flexible = 0};
  using Response = FetchSnapshotResponse;

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch current_leader_epoch = kNoLeaderEpoch;
    SnapshotId snapshot;
    std::int64_t position = 0;
    std::optional<Uuid> directory_id;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.current_leader_epoch);
      wire.field(self.snapshot);
      wire.field(self.position);
      if (wire.version() >= 1) wire.tagged(0, self.directory_id);
    }
  };
  BrokerId replica_id = kNoBroker;
  std::int32_t bytes_max = INT32_MAX;
  std::vector<Topic<Partition>> topics;
  std::optional<std::string> cluster_id;
  static void describe(auto& wire, auto& self) {
    wire.field(self.replica_id);
    wire.field(self.bytes_max);
    wire.field(self.topics);
    wire.tagged(0, self.cluster_id);
  }
};

}  // namespace brokerlab::wire
