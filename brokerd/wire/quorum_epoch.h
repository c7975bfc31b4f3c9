// BeginQuorumEpoch and EndQuorumEpoch: a controller tells the other voters that it leads the
// quorum, or that it has resigned.
#pragma once
#include "brokerd/wire/quorum.h"

namespace brokerlab::wire {

// Both requests have this response.
struct QuorumEpochResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    CurrentLeader current_leader;
    Cause cause;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.current_leader.id);
      wire.field(self.current_leader.epoch);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  Error error = Error::kNone;
  std::vector<Topic<Partition>> topics;
  std::optional<std::vector<QuorumEndpoint>> node_endpoints;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.topics);
    wire.tagged(0, self.node_endpoints);
  }
};

struct BeginQuorumEpochRequest {
  static constexpr Api kApi{
      .key = ApiKey::kBeginQuorumEpoch, .version_min = 0, .version_max = 1, .version_flexible = 1};
  using Response = QuorumEpochResponse;

  struct Partition {
    std::int32_t index = 0;
    Uuid voter_directory;
    CurrentLeader leader;
    Cause cause;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      if (wire.version() >= 1) wire.field(self.voter_directory);
      wire.field(self.leader.id);
      wire.field(self.leader.epoch);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  std::optional<std::string> cluster_id;
  BrokerId voter = kNoBroker;  // The node that the request is meant for.
  std::vector<Topic<Partition>> topics;
  std::vector<QuorumListener> leader_listeners;
  static void describe(auto& wire, auto& self) {
    wire.field(self.cluster_id);
    if (wire.version() >= 1) wire.field(self.voter);
    wire.field(self.topics);
    if (wire.version() >= 1) wire.field(self.leader_listeners);
  }
};

struct EndQuorumEpochRequest {
  static constexpr Api kApi{
      .key = ApiKey::kEndQuorumEpoch, .version_min = 0, .version_max = 1, .version_flexible = 1};
  using Response = QuorumEpochResponse;

  struct Successor {
    BrokerId id = kNoBroker;
    Uuid directory;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      if (wire.version() >= 1) wire.field(self.directory);
    }
  };
  struct Partition {
    std::int32_t index = 0;
    CurrentLeader leader;
    std::vector<Successor> successors;  // The voter with the longest log comes first.
    Cause cause;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.leader.id);
      wire.field(self.leader.epoch);
      wire.field(self.successors);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  std::optional<std::string> cluster_id;
  std::vector<Topic<Partition>> topics;
  std::vector<QuorumListener> leader_listeners;
  static void describe(auto& wire, auto& self) {
    wire.field(self.cluster_id);
    wire.field(self.topics);
    if (wire.version() >= 1) wire.field(self.leader_listeners);
  }
};

}  // namespace brokerlab::wire
