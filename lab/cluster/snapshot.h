// The cluster at one moment: the recorded metadata, together with what each broker believes.
#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/event.h"
#include "brokerd/config/cluster_mode.h"
#include "brokerd/config/properties.h"
#include "brokerd/metadata/broker_view.h"
#include "brokerd/metadata/image.h"
#include "lab/cluster/znode_client.h"
#include "lab/command/errors.h"
#include "shm/faults.h"
#include "shm/sessions.h"

namespace brokerlab::lab {

// A pid alone may since have passed to another program. Together with the other two fields it names
// one process.
struct ProcessIdentity {
  std::int32_t pid = 0;
  std::uint64_t start_ticks = 0;
  std::string boot_id;
  bool operator==(const ProcessIdentity&) const = default;
};

enum class ProcessState { kRunning, kPaused, kStopped };

// One node: a broker or, in KRaft mode, a controller or a node that is both.
struct BrokerStatus {
  BrokerId id = kNoBroker;
  Endpoint endpoint;  // For clients. A node that is only a controller has its one address here.
  std::string log_dir;
  std::string text_log;  // The path of its server.log, if ctl knows of one.
  std::optional<std::string> rack;
  Properties settings;  // Its server.properties. Empty if it was started by hand.

  ProcessState state = ProcessState::kStopped;
  std::optional<ProcessIdentity> process;  // Empty if the broker is stopped.
  // This stays true after a kill, until the session ends. In KRaft mode it means unfenced.
  bool registered = false;
  std::optional<shm::SessionStatus> session;  // In KRaft mode, as the active controller has it.
  // Somebody has deleted its znode, and the session in which it registered is still open.
  bool has_lost_znode = false;

  std::optional<BrokerView> view;       // What its present process believes.
  std::optional<BrokerView> last_view;  // What its last process believed, if that has ended.

  // These five are only for KRaft mode.
  bool is_broker = true;
  bool is_voter = false;         // True if it is one of the quorum's controllers.
  Endpoint controller_endpoint;  // Where a voter listens to other nodes.
  bool fenced = false;           // The metadata has a registration for it, but it is fenced.
  bool shutting_down = false;    // It is unfenced, and has been granted a controlled shutdown.

  // It runs, has finished starting, and has heard from a controller that it is live.
  [[nodiscard]] bool serves() const;
  [[nodiscard]] bool started_by_hand() const { return settings.empty(); }
  // These two are from `view`, and are null if that has no such thing.
  [[nodiscard]] const QuorumView* quorum() const;
  [[nodiscard]] const ReplicaView* replica(const TopicPartition& partition) const;
};

// One of the lab's own clients of the registry.
struct ZnodeClientStatus {
  ZnodeClientPlan plan;
  ProcessState state = ProcessState::kStopped;
  std::optional<ProcessIdentity> process;
  ZnodeClientView view;              // It keeps what a client that has ended believed last.
  bool is_notification_due = false;  // The node that it watches has changed since it read it.

  [[nodiscard]] bool believes_it_holds() const {
    return state != ProcessState::kStopped && view.token;
  }
};

// An open session of anybody but a broker.
struct ClientSessionStatus {
  shm::SessionStatus session;
  bool is_renewed = false;               // Its owner still sends heartbeats, and they arrive.
  std::vector<std::string> first_nodes;  // The first few of its ephemeral nodes.
  std::size_t node_count = 0;
};

struct PartitionStatus {
  TopicPartition partition;
  Assignment assignment;
  std::optional<LeaderAndIsr> state;  // Nothing until the controller has first elected.

  [[nodiscard]] BrokerId leader() const { return state ? state->leader : kNoBroker; }
  [[nodiscard]] bool under_replicated() const {
    return !state || state->isr.size() < assignment.replicas.size() - assignment.adding.size();
  }
};

struct TopicStatus {
  Uuid id;
  Properties settings;  // The settings that override the brokers' defaults.
  std::vector<PartitionStatus> partitions;
};

// How far the metadata log is known to be committed, and whose copy of it the lab has read.
struct CommittedLog {
  BrokerId source = kNoBroker;
  Offset end{0};
  Offset last_change = kNoOffset;  // The last of its records that is not a no-op.
};

struct Snapshot {
  Instant now;
  std::int64_t version = 0;  // Rises with every change of the metadata.
  // In KRaft mode it is the active controller: one that has a process, believes that it leads, and
  // is followed by a majority of the voters. The epoch is then the quorum's.
  BrokerId controller = kNoBroker;
  ControllerEpoch controller_epoch{0};
  std::vector<BrokerStatus> brokers;  // In order of id.
  std::map<std::string, TopicStatus> topics;
  // The topics that are marked for deletion, with the brokers of their replicas. Clients no longer
  // see them, so they are not among `topics`, but their names are still taken.
  std::map<std::string, BrokerList> deleting;
  // What `config broker` has changed, by broker. The default of all brokers is under kNoBroker.
  std::map<BrokerId, Properties> dynamic_settings;
  shm::FaultTable faults;
  bool frozen = false;  // These two fields describe the lab's clock.
  double speed = 1;
  // During a mystery, the same moment with nothing concealed. Use it to decide how long to wait,
  // and never show it.
  std::shared_ptr<const Snapshot> unconcealed;

  // These three are only for ZooKeeper mode.
  std::vector<ZnodeClientStatus> znode_clients;      // In order of name.
  std::vector<ClientSessionStatus> client_sessions;  // The oldest first.
  std::vector<std::string> unreadable_znodes;        // Those of Kafka's that hold nonsense.

  ClusterMode mode = ClusterMode::kZooKeeper;
  // In KRaft mode, every voter, in order of id. A combined node is among `brokers` too.
  std::vector<BrokerStatus> controllers;
  CommittedLog metadata_log;

  [[nodiscard]] bool is_kraft() const { return mode == ClusterMode::kKraft; }
  [[nodiscard]] std::vector<const BrokerStatus*> nodes() const;  // Each once, the brokers first.
  [[nodiscard]] BrokerList voters() const;
  [[nodiscard]] std::size_t majority() const { return controllers.size() / 2 + 1; }
  // "broker 1", "controller 101", "brokers 1 and 2, and controller 101". A combined node is named
  // as a broker.
  [[nodiscard]] std::string name(BrokerId id) const { return name(BrokerList{id}); }
  [[nodiscard]] std::string name(const BrokerList& ids) const;

  [[nodiscard]] const BrokerStatus* find(BrokerId id) const;  // A broker or a controller.
  // What that broker believes of its replica. Null if it is unknown or down, or holds none.
  [[nodiscard]] const ReplicaView* replica(BrokerId id, const TopicPartition& partition) const;
  // These three throw Refused, with a suggestion, if there is no such thing.
  [[nodiscard]] const BrokerStatus& broker(BrokerId id) const;  // It finds a controller too.
  [[nodiscard]] const TopicStatus& topic(const std::string& name) const;
  [[nodiscard]] const PartitionStatus& partition(const TopicPartition& partition) const;

  [[nodiscard]] BrokerList live() const;  // The registered brokers.
  // True if the broker's process runs and reaches the registry or the active controller, so that
  // its session is being renewed. While no controller is active, any voter counts.
  [[nodiscard]] bool beats(const BrokerStatus& broker) const;
  // As in an outage of ZooKeeper. KRaft's controllers go on counting while they are out of reach.
  [[nodiscard]] bool sessions_stand_still() const { return faults.outage && !is_kraft(); }
  // In KRaft mode, true if no fault keeps that node from connecting to that voter.
  [[nodiscard]] bool reaches_controller(BrokerId from, BrokerId voter) const;
  // It has no leader on record, or the one on record is not registered.
  [[nodiscard]] bool offline(const PartitionStatus& partition) const;
  // The brokers whose present process believes that it leads. Two make a split brain.
  [[nodiscard]] BrokerList claimants(const TopicPartition& partition) const;
  // Every broker's address, stopped or not, with commas between.
  [[nodiscard]] std::string bootstrap() const;
};

// Only what is on record: the controller, the topics, and which brokers are registered.
[[nodiscard]] Snapshot recorded_snapshot(const MetadataImage& image, std::int64_t version);

}  // namespace brokerlab::lab
