// What this broker tells clients about the cluster. It knows only what the controller has told it,
// or with KRaft what it has replayed. So it is empty after a start, and stays out of date while the
// controller and this broker are cut off from each other.
#pragma once
#include <map>
#include <string>

#include "brokerd/base/uuid.h"
#include "brokerd/metadata/broker_info.h"
#include "brokerd/metadata/partition_state.h"

namespace brokerlab {

class MetadataCache {
 public:
  struct Partition : PartitionState {
    BrokerList offline_replicas;
    BrokerList elr;  // These two are only for KRaft.
    BrokerList last_known_elr;
  };
  struct Topic {
    Uuid id;
    std::map<std::int32_t, Partition> partitions;  // It is never empty.
  };

  void set_brokers(BrokerId controller, std::map<BrokerId, BrokerInfo> live);
  // Only for KRaft. The live brokers are the unfenced ones, and include those that are shutting
  // down.
  void set_unusable_brokers(std::map<BrokerId, BrokerInfo> fenced, BrokerList shutting_down);
  // With another `topic_id` than before, these two first forget the earlier topic of that name.
  void set_partition(const TopicPartition& id, const Uuid& topic_id, Partition partition);
  void remove_partition(const TopicPartition& id, const Uuid& topic_id);

  [[nodiscard]] BrokerId controller() const { return controller_; }
  [[nodiscard]] const std::map<BrokerId, BrokerInfo>& brokers() const { return brokers_; }
  [[nodiscard]] const std::map<BrokerId, BrokerInfo>& fenced_brokers() const { return fenced_; }
  [[nodiscard]] const std::map<std::string, Topic>& topics() const { return topics_; }

  [[nodiscard]] bool is_alive(BrokerId id) const { return brokers_.contains(id); }
  [[nodiscard]] bool is_shutting_down(BrokerId id) const { return contains(shutting_down_, id); }
  [[nodiscard]] const BrokerInfo* find(BrokerId id) const;
  // Null if the broker is dead, or has no listener with that name.
  [[nodiscard]] const Endpoint* address_of(BrokerId id, const std::string& listener) const;
  [[nodiscard]] const Partition* find(const TopicPartition& id) const;
  [[nodiscard]] std::optional<std::string> name_of(const Uuid& topic_id) const;
  // Whether the topic has this many partitions, all with leaders.
  [[nodiscard]] bool has_leaders(const std::string& name, std::int32_t partition_count) const;

 private:
  [[nodiscard]] Topic& topic_with(const std::string& name, const Uuid& id);

  BrokerId controller_ = kNoBroker;
  std::map<BrokerId, BrokerInfo> brokers_;
  std::map<BrokerId, BrokerInfo> fenced_;
  BrokerList shutting_down_;
  std::map<std::string, Topic> topics_;
  std::map<Uuid, std::string> names_;  // Of `topics_`.
};

}  // namespace brokerlab
