// Vote: a controller asks another for its vote, or with a pre-vote only whether it would get it.
#pragma once
#include "brokerd/wire/quorum.h"

namespace brokerlab::wire {

struct VoteResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    CurrentLeader current_leader;
    bool is_granted = false;
    Cause cause;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.current_leader.id);
      wire.field(self.current_leader.epoch);
      wire.field(self.is_granted);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  Error error = Error::kNone;
  std::vector<Topic<Partition>> topics;
  std::optional<std::vector<QuorumEndpoint>> node_endpoints;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.topics);
    if (wire.version() >= 1) wire.tagged(0, self.node_endpoints);
  }
};

struct VoteRequest {
  static constexpr Api kApi{
      .key = ApiKey::kVote, .version_min = 0, .version_max = 2, .version_flexible = 0};
  using Response = VoteResponse;

  struct Partition {
    std::int32_t index = 0;
    LeaderEpoch epoch = kNoLeaderEpoch;
    BrokerId candidate = kNoBroker;
    Uuid candidate_directory;
    Uuid voter_directory;
    LeaderEpoch last_epoch = kNoLeaderEpoch;  // These two describe the candidate's log.
    Offset log_end = kNoOffset;
    bool is_pre_vote = false;
    Cause cause;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.epoch);
      wire.field(self.candidate);
      if (wire.version() >= 1) wire.field(self.candidate_directory);
      if (wire.version() >= 1) wire.field(self.voter_directory);
      wire.field(self.last_epoch);
      wire.field(self.log_end);
      if (wire.version() >= 2) wire.field(self.is_pre_vote);
      wire.tagged(kCauseTag, self.cause);
    }
  };
  std::optional<std::string> cluster_id;
  BrokerId voter = kNoBroker;  // The node that the request is meant for.
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.cluster_id);
    if (wire.version() >= 1) wire.field(self.voter);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
