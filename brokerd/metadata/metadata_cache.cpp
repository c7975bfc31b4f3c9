#include "brokerd/metadata/metadata_cache.h"

#include <algorithm>

namespace brokerlab {

void MetadataCache::set_brokers(BrokerId controller, std::map<BrokerId, BrokerInfo> live) {
  controller_ = controller;
  brokers_ = std::move(live);
}

void MetadataCache::set_unusable_brokers(std::map<BrokerId, BrokerInfo> fenced,
                                         BrokerList shutting_down) {
  fenced_ = std::move(fenced);
  shutting_down_ = std::move(shutting_down);
}

void MetadataCache::set_partition(const TopicPartition& id, const Uuid& topic_id,
                                  Partition partition) {
  topic_with(id.topic, topic_id).partitions[id.index] = std::move(partition);
}

void MetadataCache::remove_partition(const TopicPartition& id, const Uuid& topic_id) {
  Topic& topic = topic_with(id.topic, topic_id);
  topic.partitions.erase(id.index);
  if (!topic.partitions.empty()) return;
  names_.erase(topic.id);
  topics_.erase(id.topic);
}

MetadataCache::Topic& MetadataCache::topic_with(const std::string& name, const Uuid& id) {
  Topic& topic = topics_[name];
  if (topic.id == id) return topic;
  names_.erase(topic.id);
  names_[id] = name;
  topic = {.id = id};
  return topic;
}

const BrokerInfo* MetadataCache::find(BrokerId id) const {
  const auto broker = brokers_.find(id);
  return broker == brokers_.end() ? nullptr : &broker->second;
}

const Endpoint* MetadataCache::address_of(BrokerId id, const std::string& listener) const {
  const BrokerInfo* const broker = find(id);
  return broker == nullptr ? nullptr : find_listener(broker->listeners, listener);
}

const MetadataCache::Partition* MetadataCache::find(const TopicPartition& id) const {
  const auto topic = topics_.find(id.topic);
  if (topic == topics_.end()) return nullptr;
  const auto partition = topic->second.partitions.find(id.index);
  return partition == topic->second.partitions.end() ? nullptr : &partition->second;
}

std::optional<std::string> MetadataCache::name_of(const Uuid& topic_id) const {
  const auto name = names_.find(topic_id);
  return name == names_.end() ? std::nullopt : std::optional(name->second);
}

bool MetadataCache::has_leaders(const std::string& name, std::int32_t partition_count) const {
  const auto topic = topics_.find(name);
  return topic != topics_.end() && std::ssize(topic->second.partitions) >= partition_count &&
         std::ranges::all_of(topic->second.partitions,
                             [](const auto& each) { return each.second.leader != kNoBroker; });
}

}  // namespace brokerlab
