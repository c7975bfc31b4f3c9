// What one node believes of the metadata quorum, as a part of its BrokerView.
#pragma once
#include <cstdint>
#include <vector>

#include "brokerd/base/ids.h"

namespace brokerlab {

// raft/ has the changes between these.
enum class QuorumRole : std::int8_t {
  kUnattached,
  kProspective,
  kCandidate,
  kLeader,
  kFollower,
  kResigned
};

// What the leader knows of one node that copies the metadata log. The leader is among them.
struct QuorumReplicaView {
  BrokerId id = kNoBroker;
  Offset log_end = kNoOffset;  // It is unknown until that node has fetched in this epoch.

  static void describe(auto& wire, auto& self) {
    wire.field(self.id);
    wire.field(self.log_end);
  }
};

// A broker's session, as the active controller has it.
struct SessionView {
  BrokerId broker = kNoBroker;
  std::int64_t deadline_ns = 0;  // On the lab's clock. The next check after it ends the session.

  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.deadline_ns);
  }
};

struct QuorumView {
  BrokerList voters;
  bool is_broker = false;  // A node is a controller if it is among the voters.
  QuorumRole role = QuorumRole::kUnattached;
  ControllerEpoch epoch{0};
  BrokerId leader = kNoBroker;
  BrokerId voted_for = kNoBroker;

  Offset log_start{0};  // These three describe this node's copy of the metadata log.
  Offset high_watermark{0};
  Offset log_end{0};
  Offset last_change = kNoOffset;  // The last record that it has replayed, other than a no-op.

  std::vector<QuorumReplicaView> replicas;  // Only the leader has these two.
  std::vector<SessionView> sessions;

  static void describe(auto& wire, auto& self) {
    wire.field(self.voters);
    wire.field(self.is_broker);
    wire.field(self.role);
    wire.field(self.epoch);
    wire.field(self.leader);
    wire.field(self.voted_for);
    wire.field(self.log_start);
    wire.field(self.high_watermark);
    wire.field(self.log_end);
    wire.field(self.last_change);
    wire.field(self.replicas);
    wire.field(self.sessions);
  }
};

}  // namespace brokerlab
