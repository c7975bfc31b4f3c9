// The cluster at one moment: the recorded metadata, together with what each broker believes.
#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/event.h"
#include "brokerd/config/properties.h"
#include "brokerd/metadata/broker_view.h"
#include "brokerd/metadata/image.h"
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

struct BrokerStatus {
  BrokerId id = kNoBroker;
  Endpoint endpoint;
  std::string log_dir;
  std::string text_log;  // The path of its server.log, if ctl knows of one.
  std::optional<std::string> rack;
  Properties settings;  // Its server.properties. Empty if it was started by hand.

  ProcessState state = ProcessState::kStopped;
  std::optional<ProcessIdentity> process;  // Empty if the broker is stopped.
  bool registered = false;                 // This stays true after a kill, until the session ends.
  std::optional<shm::SessionStatus> session;

  std::optional<BrokerView> view;       // What its present process believes.
  std::optional<BrokerView> last_view;  // What its last process believed, if that has ended.

  // It runs, has finished starting, and has heard from a controller that it is live.
  [[nodiscard]] bool serves() const;
  [[nodiscard]] bool started_by_hand() const { return settings.empty(); }
  // From `view`.
  [[nodiscard]] const ReplicaView* replica(const TopicPartition& partition) const;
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

struct Snapshot {
  Instant now;
  std::int64_t version = 0;  // Rises with every change of the metadata.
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

  [[nodiscard]] const BrokerStatus* find(BrokerId id) const;
  // What that broker believes of its replica. Null if it is unknown or down, or holds none.
  [[nodiscard]] const ReplicaView* replica(BrokerId id, const TopicPartition& partition) const;
  // These three throw Refused, with a suggestion, if there is no such thing.
  [[nodiscard]] const BrokerStatus& broker(BrokerId id) const;
  [[nodiscard]] const TopicStatus& topic(const std::string& name) const;
  [[nodiscard]] const PartitionStatus& partition(const TopicPartition& partition) const;

  [[nodiscard]] BrokerList live() const;  // The registered brokers.
  // True if the broker's process runs and reaches the registry, so that its session is being
  // renewed.
  [[nodiscard]] bool beats(const BrokerStatus& broker) const;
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
