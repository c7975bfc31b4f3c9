// How the controller's state is kept in ZooKeeper's tree. The rest of the controller knows no path.
//
// Every write is bundled with a check that /controller_epoch is still as this controller left it.
// So a controller that has been replaced can change nothing, even before it learns of that.
#pragma once
#include <functional>
#include <map>
#include <set>
#include <string>

#include "brokerd/base/lifetime.h"
#include "brokerd/controller/decision.h"
#include "brokerd/controller/reachability.h"
#include "brokerd/seam/platform.h"

namespace brokerlab {

class ControllerStore {
 public:
  enum class Subject { kOther, kBrokers, kTopics, kReachability };
  struct Registration {
    BrokerInfo broker;
    EventId cause = EventId::kNone;
  };
  using Registrations = std::map<BrokerId, Registration>;
  using Topics = std::map<std::string, ClusterState::Topic>;

  // What only the controller writes, apart from the topics, and so reads just once.
  struct Leftovers {
    std::vector<std::string> to_delete;
    std::int64_t next_producer_id = 0;
    bool host_crashed = false;
  };

  ControllerStore(Platform platform, std::int32_t epoch_node_version)
      : platform_(platform), epoch_node_version_(epoch_node_version) {}

  // Each read also asks to hear of the next change, which then comes through on_watch.
  void read_brokers(std::function<void(Registrations)> done);
  void read_new_topics(const ClusterState& known, std::function<void(Topics)> done);
  void read_reachability(std::function<void(ReachabilityReports, EventId cause)> done);
  void read_leftovers(std::function<void(Leftovers)> done);
  [[nodiscard]] Subject on_watch(const shm::Notification& notification);
  [[nodiscard]] EventId cause_of_departure(BrokerId broker) { return departures_[broker]; }

  void write(const Decision& decision, std::function<void(shm::Code)> done);

 private:
  using Children = std::map<std::string, Reading>;
  using Transactions = std::vector<std::vector<shm::Op>>;

  void read_children(const std::string& parent, std::function<bool(const std::string&)> wanted,
                     std::function<void(Children)> done);
  void read_states(Topics topics, std::function<void(Topics)> done);
  [[nodiscard]] std::vector<shm::Op> ops_for(const Decision::StateRecord& record);
  void add_removal(Transactions& transactions, const std::string& name,
                   const ClusterState::Topic& topic);
  void add(Transactions& transactions, std::vector<shm::Op> ops) const;
  void write_in_turn(Transactions transactions, EventId cause, std::function<void(shm::Code)> done);

  Platform platform_;
  std::int32_t epoch_node_version_;
  std::set<std::string> topics_with_states_;
  std::map<BrokerId, EventId> departures_;
  Lifetime lifetime_;
};

}  // namespace brokerlab
