// What one broker believes, as it posts it on the board for the lab to show. It may be out of
// date or wrong: that is what it is there to reveal. No broker ever reads one.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/metadata/quorum_view.h"

namespace brokerlab {

// With the numbers of Kafka's BrokerState metric.
enum class BrokerState : std::int8_t {
  kNotRunning = 0,
  kStarting = 1,
  kRecovery = 2,
  kRunning = 3,
  kPendingControlledShutdown = 6,
  kShuttingDown = 7,
};

// A replica has no role from the broker's start until the controller gives it one.
enum class Role : std::int8_t { kNone, kLeader, kFollower };

inline constexpr std::size_t kEpochsViewedMax = 8;

struct EpochView {
  LeaderEpoch epoch = kNoLeaderEpoch;
  Offset start{0};

  static void describe(auto& wire, auto& self) {
    wire.field(self.epoch);
    wire.field(self.start);
  }
};

inline constexpr std::size_t kOpenTransactionsViewedMax = 8;

struct OpenTransactionView {
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  Offset first_offset{0};

  static void describe(auto& wire, auto& self) {
    wire.field(self.producer_id);
    wire.field(self.producer_epoch);
    wire.field(self.first_offset);
  }
};

struct ReplicaView {
  TopicPartition partition;
  Role role = Role::kNone;
  BrokerId leader = kNoBroker;
  LeaderEpoch leader_epoch = kNoLeaderEpoch;
  BrokerList isr;  // A leader's own ISR. For others, what the metadata cache says.
  bool isr_change_pending = false;
  Offset log_start{0};
  Offset high_watermark{0};
  Offset log_end{0};
  std::vector<EpochView> epochs;  // The latest that wrote to its log.
  // Each of these two is set only if there is something to tell.
  std::optional<Offset> stable_below_watermark;
  std::optional<std::vector<OpenTransactionView>> open_transactions;  // The oldest, in order.

  [[nodiscard]] Offset last_stable_offset() const {
    return stable_below_watermark.value_or(high_watermark);
  }

  static void describe(auto& wire, auto& self) {
    wire.field(self.partition.topic);
    wire.field(self.partition.index);
    wire.field(self.role);
    wire.field(self.leader);
    wire.field(self.leader_epoch);
    wire.field(self.isr);
    wire.field(self.isr_change_pending);
    wire.field(self.log_start);
    wire.field(self.high_watermark);
    wire.field(self.log_end);
    wire.field(self.epochs);
    wire.tagged(0, self.stable_below_watermark);
    wire.tagged(1, self.open_transactions);
  }
};

struct MetricView {
  std::string name;  // Kafka's, such as "UnderReplicatedPartitions".
  std::int64_t value = 0;

  static void describe(auto& wire, auto& self) {
    wire.field(self.name);
    wire.field(self.value);
  }
};

// A view is posted often, so it has only this much of a coordinator's groups.
inline constexpr std::size_t kGroupsViewedMax = 8;
inline constexpr std::size_t kMembersViewedMax = 16;
inline constexpr std::size_t kGroupPartitionsViewedMax = 64;

struct GroupPartitionView {
  TopicPartition partition;
  std::int32_t member = -1;  // The place in `GroupView::clients` of the member that holds it.
  Offset committed = kNoOffset;

  static void describe(auto& wire, auto& self) {
    wire.field(self.partition.topic);
    wire.field(self.partition.index);
    wire.field(self.member);
    wire.field(self.committed);
  }
};

struct GroupView {
  std::string name;
  std::string state;  // Kafka's name for it, such as "Stable".
  std::int32_t generation = 0;
  std::vector<std::string> clients;            // The client id of each member.
  std::vector<GroupPartitionView> partitions;  // Those that are assigned or have a commit.
  bool is_whole = true;                        // False if a limit has cut one of the two lists.

  static void describe(auto& wire, auto& self) {
    wire.field(self.name);
    wire.field(self.state);
    wire.field(self.generation);
    wire.field(self.clients);
    wire.field(self.partitions);
    wire.field(self.is_whole);
  }
};

struct BrokerView {
  BrokerId id = kNoBroker;
  BrokerState state = BrokerState::kNotRunning;
  BrokerEpoch epoch = kNoBrokerEpoch;
  Endpoint endpoint;
  std::string log_dir;

  BrokerId controller = kNoBroker;  // These two are from the metadata cache.
  BrokerList live_brokers;

  bool is_controller = false;
  ControllerEpoch controller_epoch{0};
  bool controller_busy = false;  // It has events that it has not finished with.
  BrokerList undelivered;        // Brokers for which the controller holds unanswered requests.

  std::vector<ReplicaView> replicas;
  std::vector<MetricView> metrics;
  std::optional<QuorumView> quorum;  // Every node has it in KRaft mode, and none with ZooKeeper.
  std::optional<std::vector<GroupView>> groups;  // Only if it coordinates any.

  static void describe(auto& wire, auto& self) {
    wire.field(self.id);
    wire.field(self.state);
    wire.field(self.epoch);
    wire.field(self.endpoint.host);
    wire.field(self.endpoint.port);
    wire.field(self.log_dir);
    wire.field(self.controller);
    wire.field(self.live_brokers);
    wire.field(self.is_controller);
    wire.field(self.controller_epoch);
    wire.field(self.controller_busy);
    wire.field(self.undelivered);
    wire.field(self.replicas);
    wire.field(self.metrics);
    wire.tagged(0, self.quorum);
    wire.tagged(1, self.groups);
  }
};

[[nodiscard]] std::string encode_view(const BrokerView& view);
[[nodiscard]] std::optional<BrokerView> parse_view(std::string_view payload);

}  // namespace brokerlab
