// Nodes in a simulated world: the same class that brokerd runs, each in a process with a drive.
#pragma once
#include <map>
#include <memory>

#include "brokerd/config/cluster_mode.h"
#include "brokerd/config/properties.h"
#include "brokerd/metadata/broker_view.h"
#include "brokerd/metadata/image.h"
#include "brokerd/raft/replicated_log.h"
#include "lab/backends/sim/world.h"

namespace brokerlab {
class GroupCoordinator;
class Node;
class ReplicaManager;
}  // namespace brokerlab

namespace brokerlab::sim {

class Cluster {
 public:
  // The part of a broker that remains when its process ends.
  struct Machine {
    Properties settings;  // Its server.properties, without its address and folder.
    Drive drive;
    std::int32_t port = 9092;
    std::int64_t starts = 0;
    std::optional<BrokerView> last_view;  // Of the last process that has ended.
    std::string failure;                  // Why its last process gave up, if it did.
  };

  explicit Cluster(World& world);
  ~Cluster();

  // With any voters, the cluster is in KRaft mode. Call it before any node starts.
  void form_quorum(const BrokerList& voters, bool are_brokers, std::string cluster_id);
  // In KRaft mode the settings have process.roles, and a start formats an empty drive.
  Machine& add(BrokerId id, Properties settings);
  // A call that does not fit a broker's state, such as starting it twice, does nothing.
  void start(BrokerId id, EventId cause = EventId::kNone);
  void stop(BrokerId id, EventId cause = EventId::kNone);  // By a controlled shutdown.
  void stop_unannounced(BrokerId id, EventId cause);
  void kill(BrokerId id);

  [[nodiscard]] World& world() const { return world_; }
  [[nodiscard]] Host& clients() { return clients_; }  // The process that all clients share.
  [[nodiscard]] const BrokerList& ids() const { return ids_; }  // Brokers and controllers.
  [[nodiscard]] const BrokerList& voters() const { return voters_; }
  [[nodiscard]] ClusterMode mode() const {
    return voters_.empty() ? ClusterMode::kZooKeeper : ClusterMode::kKraft;
  }
  [[nodiscard]] bool is_broker(BrokerId id) const { return world_.voters.is_broker(raw(id)); }
  [[nodiscard]] Machine& machine(BrokerId id) { return machines_.at(id); }
  [[nodiscard]] BrokerInfo address_of(BrokerId id) const;

  // These are for a broker that runs or is paused. For any other they return nothing.
  [[nodiscard]] Host* host(BrokerId id) const;
  [[nodiscard]] const Node* node(BrokerId id) const;
  [[nodiscard]] const ReplicaManager* replicas(BrokerId id) const;
  [[nodiscard]] const GroupCoordinator* groups(BrokerId id) const;
  [[nodiscard]] std::optional<BrokerView> view(BrokerId id) const;

  // What is recorded now. Each call reads all of it again. In KRaft mode it is the image of the
  // running node that has replayed most.
  [[nodiscard]] MetadataImage image() const;

  // For the checker.
  std::function<void(BrokerId, Machine&)> on_add = [](BrokerId, Machine&) {};
  std::function<void(BrokerId, raft::ReplicatedLog&)> on_raft_start = [](BrokerId,
                                                                         raft::ReplicatedLog&) {};
  std::function<void(const Host&, const ReplicaManager*)> after_task = [](const Host&,
                                                                          const ReplicaManager*) {};

 private:
  struct Running;

  [[nodiscard]] Running* find(BrokerId id) const;
  [[nodiscard]] Properties server_properties(BrokerId id) const;
  void format_if_empty(BrokerId id);

  World& world_;
  BrokerList ids_;  // In order.
  BrokerList voters_;
  std::string cluster_id_;
  std::map<BrokerId, Machine> machines_;
  std::map<BrokerId, std::unique_ptr<Running>> running_;
  Drive clients_drive_;
  Host clients_;
  std::optional<std::int64_t> last_exit_ms_;  // The time of the latest exit of any broker.
  Lifetime lifetime_;
};

}  // namespace brokerlab::sim
