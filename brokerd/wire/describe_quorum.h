// DescribeQuorum: what the quorum's leader knows of the nodes that copy the metadata log.
#pragma once
#include "brokerd/wire/quorum.h"

namespace brokerlab::wire {

struct DescribeQuorumResponse {
  struct Replica {
    BrokerId id = kNoBroker;
    Uuid directory;
    Offset log_end = kNoOffset;
    std::int64_t last_fetch_ms = -1;  // These two are timestamps.
    std::int64_t last_caught_up_ms = -1;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      if (wire.version() >= 2) wire.field(self.directory);
      wire.field(self.log_end);
      if (wire.version() >= 1) wire.field(self.last_fetch_ms);
      if (wire.version() >= 1) wire.field(self.last_caught_up_ms);
    }
  };
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    std::optional<std::string> message = "";
    BrokerId leader{0};
    LeaderEpoch epoch{0};
    Offset high_watermark{0};
    std::vector<Replica> voters;
    std::vector<Replica> observers;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      if (wire.version() >= 2) wire.field(self.message);
      wire.field(self.leader);
      wire.field(self.epoch);
      wire.field(self.high_watermark);
      wire.field(self.voters);
      wire.field(self.observers);
    }
  };
  struct Node {
    BrokerId id = kNoBroker;
    std::vector<QuorumListener> listeners;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.listeners);
    }
  };
  Error error = Error::kNone;
  std::optional<std::string> message = "";
  std::vector<Topic<Partition>> topics;
  std::vector<Node> nodes;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    if (wire.version() >= 2) wire.field(self.message);
    wire.field(self.topics);
    if (wire.version() >= 2) wire.field(self.nodes);
  }
};

struct DescribeQuorumRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDescribeQuorum, .version_min = 0, .version_max = 2, .version_flexible = 0};
  using Response = DescribeQuorumResponse;

  struct Partition {
    std::int32_t index = 0;
    static void describe(auto& wire, auto& self) { wire.field(self.index); }
  };
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) { wire.field(self.topics); }
};

}  // namespace brokerlab::wire
