#include "brokerd/metadata/metadata_cache.h"

#include <algorithm>

namespace brokerlab {

void MetadataCache::update(const wire::UpdateMetadataRequest& request) {
  controller_ = request.controller;
  brokers_.clear();
  for (const auto& broker : request.live_brokers) {
    if (broker.listeners.empty()) continue;
    const auto& listener = broker.listeners.front();
    brokers_[broker.id] = {
        .id = broker.id, .endpoint = {listener.host, listener.port}, .rack = broker.rack};
  }
  for (const auto& update : request.topics) {
    Topic& topic = topics_[update.name];
    if (topic.id != update.id) topic = {.id = update.id};  // A new topic under an old name.
    for (const Partition& partition : update.partitions) {
      if (partition.leader == wire::kLeaderDuringDelete) {
        topic.partitions.erase(partition.index);
      } else {
        topic.partitions[partition.index] = partition;
      }
    }
    if (topic.partitions.empty()) topics_.erase(update.name);
  }
}

const BrokerInfo* MetadataCache::find(BrokerId id) const {
  const auto broker = brokers_.find(id);
  return broker == brokers_.end() ? nullptr : &broker->second;
}

const MetadataCache::Partition* MetadataCache::find(const TopicPartition& id) const {
  const auto topic = topics_.find(id.topic);
  if (topic == topics_.end()) return nullptr;
  const auto partition = topic->second.partitions.find(id.index);
  return partition == topic->second.partitions.end() ? nullptr : &partition->second;
}

std::optional<std::string> MetadataCache::name_of(const Uuid& topic_id) const {
  for (const auto& [name, topic] : topics_) {
    if (topic.id == topic_id) return name;
  }
  return std::nullopt;
}

bool MetadataCache::has_leaders(const std::string& name, std::int32_t partition_count) const {
  const auto topic = topics_.find(name);
  return topic != topics_.end() && std::ssize(topic->second.partitions) >= partition_count &&
         std::ranges::all_of(topic->second.partitions,
                             [](const auto& each) { return each.second.leader != kNoBroker; });
}

}  // namespace brokerlab
