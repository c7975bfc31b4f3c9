// What this broker tells clients about the cluster. It comes only from the controller's
// UpdateMetadata requests, never from the registry, so it is empty after a start and stays stale
// for as long as the controller cannot reach this broker.
#pragma once
#include <map>
#include <string>

#include "brokerd/metadata/znodes.h"
#include "brokerd/wire/update_metadata.h"

namespace brokerlab {

class MetadataCache {
 public:
  using Partition = wire::UpdateMetadataRequest::Partition;
  struct Topic {
    Uuid id;
    std::map<std::int32_t, Partition> partitions;
  };

  void update(const wire::UpdateMetadataRequest& request);

  [[nodiscard]] BrokerId controller() const { return controller_; }
  [[nodiscard]] const std::map<BrokerId, BrokerInfo>& brokers() const { return brokers_; }
  [[nodiscard]] const std::map<std::string, Topic>& topics() const { return topics_; }

  [[nodiscard]] bool is_alive(BrokerId id) const { return brokers_.contains(id); }
  [[nodiscard]] const BrokerInfo* find(BrokerId id) const;
  [[nodiscard]] const Partition* find(const TopicPartition& id) const;
  [[nodiscard]] std::optional<std::string> name_of(const Uuid& topic_id) const;
  // Whether the topic has this many partitions, all with leaders.
  [[nodiscard]] bool has_leaders(const std::string& name, std::int32_t partition_count) const;

 private:
  BrokerId controller_ = kNoBroker;
  std::map<BrokerId, BrokerInfo> brokers_;
  std::map<std::string, Topic> topics_;
};

}  // namespace brokerlab
