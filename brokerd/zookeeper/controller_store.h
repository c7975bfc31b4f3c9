// Keeps the controller's metadata in ZooKeeper's tree: it writes records as znodes, and reads
// znodes as records.
//
// Every write includes a check that /controller_epoch is still as this controller left it. So a
// controller that has been replaced can change nothing, even before it learns that it was replaced.
#pragma once
#include <functional>
#include <map>
#include <set>
#include <string>

#include "brokerd/base/lifetime.h"
#include "brokerd/controller/decision.h"
#include "brokerd/controller/reachability.h"
#include "brokerd/seam/platform.h"

namespace brokerlab::zookeeper {

class ControllerStore {
 public:
  enum class Subject { kOther, kBrokers, kTopics, kDeletions, kReachability };
  struct Registration {
    BrokerInfo broker;
    EventId cause = EventId::kNone;
  };
  using Registrations = std::map<BrokerId, Registration>;
  struct NewTopic {
    MetadataRecords records;  // The first is its TopicRecord.
    EventId cause = EventId::kNone;
  };
  using NewTopics = std::map<std::string, NewTopic>;

  ControllerStore(Platform platform, const MetadataImage& image, std::int32_t epoch_node_version)
      : platform_(platform), image_(image), epoch_node_version_(epoch_node_version) {}

  // These four also set watches, so the next change is reported through on_watch.
  void read_brokers(std::function<void(Registrations)> done);
  void read_new_topics(std::function<void(NewTopics)> done);  // Those that the image lacks.
  void read_reachability(std::function<void(ReachabilityReports, EventId cause)> done);
  // The topics that somebody else has marked for deletion. The next write removes the other new
  // marks, and all of them unless `may_delete`.
  void read_deletions(bool may_delete, std::function<void(std::set<std::string>, EventId)> done);
  // Reads what a new controller has still to read: the deletions and the producer ids.
  void read_remainder(std::function<void(MetadataRecords, bool host_crashed)> done);
  [[nodiscard]] Subject on_watch(const shm::Notification& notification);
  [[nodiscard]] EventId cause_of_departure(BrokerId broker) { return departures_[broker]; }

  // The image must already have the records of the decision.
  void write(const Decision& decision, std::function<void(shm::Code)> done);

 private:
  using Children = std::map<std::string, Reading>;
  using Transactions = std::vector<std::vector<shm::Op>>;

  void read_children(const std::string& parent, std::function<bool(const std::string&)> wanted,
                     std::function<void(Children)> done);
  [[nodiscard]] std::set<std::string> sort_marks(const Reading& listing, bool may_delete);
  void read_states(NewTopics topics, std::function<void(NewTopics)> done);
  [[nodiscard]] std::vector<shm::Op> ops_for(const LeaderAndIsrRecord& record);
  void add_removal(Transactions& transactions, const std::string& name);
  void add(Transactions& transactions, std::vector<shm::Op> ops) const;
  void write_in_turn(Transactions transactions, EventId cause, std::function<void(shm::Code)> done);

  Platform platform_;
  const MetadataImage& image_;
  std::int32_t epoch_node_version_;
  struct PartitionNodes {
    std::set<std::string> folders;  // The children of the topic's znode "partitions".
    std::set<std::int32_t> states;  // Those of them that have a state znode.
  };
  // A topic has an entry exactly when its znode "partitions" exists.
  std::map<std::string, PartitionNodes> partition_nodes_;
  // The marks of deletion that the next write need not create, and those that it must delete.
  std::set<std::string> found_marks_;
  std::set<std::string> stray_marks_;
  bool has_crash_mark_ = false;  // The next write deletes the znode that tells of a host's crash.
  std::map<BrokerId, EventId> departures_;
  Lifetime lifetime_;
};

}  // namespace brokerlab::zookeeper
