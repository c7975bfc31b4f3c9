#include "brokerd/metadata/image.h"

namespace brokerlab {
namespace {

// It serves both a const image and one that may be changed.
auto* partition_in(auto& image, const TopicPartition& id) {
  const auto topic = image.topics.find(id.topic);
  const bool exists = topic != image.topics.end() && id.index >= 0 &&
                      id.index < std::ssize(topic->second.partitions);
  return exists ? &topic->second.partitions[id.index] : nullptr;
}

bool apply_to(MetadataImage& image, const ControllerRecord& record) {
  image.controller = record.controller;
  image.controller_epoch = record.epoch;
  return true;
}

bool apply_to(MetadataImage& image, const RegisterBrokerRecord& record) {
  image.brokers[record.broker.id] = record.broker;
  return true;
}

bool apply_to(MetadataImage& image, const UnregisterBrokerRecord& record) {
  return image.brokers.erase(record.broker) > 0;
}

bool apply_to(MetadataImage& image, const TopicRecord& record) {
  if (image.is_name_taken(record.topic)) return false;
  image.topics[record.topic] = {.id = record.id};
  return true;
}

bool apply_to(MetadataImage& image, const PartitionRecord& record) {
  const auto topic = image.topics.find(record.partition.topic);
  if (topic == image.topics.end() || record.assignment.replicas.empty()) return false;
  std::vector<PartitionImage>& partitions = topic->second.partitions;
  if (record.partition.index != std::ssize(partitions)) return false;
  partitions.push_back({record.partition, record.assignment});
  return true;
}

bool apply_to(MetadataImage& image, const AssignmentRecord& record) {
  PartitionImage* const partition = partition_in(image, record.partition);
  if (partition == nullptr || record.assignment.replicas.empty()) return false;
  partition->assignment = record.assignment;
  return true;
}

bool apply_to(MetadataImage& image, const LeaderAndIsrRecord& record) {
  PartitionImage* const partition = partition_in(image, record.partition);
  if (partition == nullptr) return false;
  partition->state = record.state;
  return true;
}

bool apply_to(MetadataImage& image, const HideTopicRecord& record) {
  return image.hidden_topics.insert(image.topics.extract(record.topic)).inserted;
}

bool apply_to(MetadataImage& image, const RemoveTopicRecord& record) {
  if (image.hidden_topics.erase(record.topic) == 0) return false;
  image.topic_settings.erase(record.topic);
  return true;
}

bool apply_to(MetadataImage& image, const TopicSettingsRecord& record) {
  image.topic_settings[record.topic] = record.settings;
  if (record.settings.empty()) image.topic_settings.erase(record.topic);
  return true;
}

bool apply_to(MetadataImage& image, const BrokerSettingsRecord& record) {
  image.broker_settings[record.broker] = record.settings;
  if (record.settings.empty()) image.broker_settings.erase(record.broker);
  return true;
}

bool apply_to(MetadataImage& image, const ProducerIdsRecord& record) {
  if (record.last == INT64_MAX) return false;
  image.next_producer_id = record.last + 1;
  return true;
}

}  // namespace

bool MetadataImage::apply(const MetadataRecord& record) {
  return std::visit([this](const auto& each) { return apply_to(*this, each); }, record);
}

void MetadataImage::replay(const MetadataRecords& records) {
  for (const MetadataRecord& record : records) static_cast<void>(apply(record));
}

const PartitionImage* MetadataImage::find(const TopicPartition& id) const {
  return partition_in(*this, id);
}

std::vector<const PartitionImage*> MetadataImage::partitions() const {
  std::vector<const PartitionImage*> all;
  for (const auto& [name, topic] : topics) {
    for (const PartitionImage& partition : topic.partitions) all.push_back(&partition);
  }
  return all;
}

std::vector<const PartitionImage*> MetadataImage::partitions_on(BrokerId broker) const {
  std::vector<const PartitionImage*> hosted = partitions();
  std::erase_if(hosted,
                [&](const auto* partition) { return !contains(partition->replicas(), broker); });
  return hosted;
}

}  // namespace brokerlab
