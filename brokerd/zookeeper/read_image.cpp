#include "brokerd/zookeeper/read_image.h"

#include "brokerd/metadata/topic_name.h"
#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::zookeeper {
namespace {

// A topic's znode holds all its replica lists, so a change to one of them repeats the others.
MetadataRecords topic_records(const std::string& name, std::string_view payload,
                              const MetadataImage& known) {
  const auto info = znode::parse_topic(payload);
  if (!info || check_topic_name(name)) return {};
  MetadataRecords records;
  if (!known.is_name_taken(name)) records.emplace_back(TopicRecord{name, info->id});
  for (std::int32_t index = 0; index < std::ssize(info->partitions); ++index) {
    const TopicPartition id{name, index};
    if (known.find(id) == nullptr) {
      records.emplace_back(PartitionRecord{id, info->partitions[index]});
    } else {
      records.emplace_back(AssignmentRecord{id, info->partitions[index]});
    }
  }
  return records;
}

MetadataRecords settings_records(std::string_view path, std::string_view payload) {
  const std::optional<Properties> settings = znode::parse_config(payload);
  if (!settings) return {};
  if (const auto topic = znode::child_name(path, znode::kTopicConfigs)) {
    return {TopicSettingsRecord{*topic, *settings}};
  }
  if (path == znode::config(znode::kDefaultBrokerEntity)) {
    return {BrokerSettingsRecord{kNoBroker, *settings}};
  }
  if (const auto broker = znode::broker_in(path, znode::kBrokerConfigs)) {
    return {BrokerSettingsRecord{*broker, *settings}};
  }
  return {};
}

}  // namespace

MetadataRecords records_in(std::string_view path, std::string_view payload, const shm::Stat& stat,
                           const MetadataImage& known) {
  if (const auto partition = znode::partition_of_state(path)) {
    const auto state = znode::parse_partition_state(payload, stat.version);
    return state ? MetadataRecords{LeaderAndIsrRecord{*partition, *state}} : MetadataRecords{};
  }
  if (const auto topic = znode::child_name(path, znode::kTopics)) {
    return topic_records(*topic, payload, known);
  }
  if (const auto topic = znode::child_name(path, znode::kDeleteTopics)) {
    return {HideTopicRecord{*topic}};
  }
  if (const auto id = znode::broker_in(path, znode::kBrokerIds)) {
    const auto broker = znode::parse_broker(*id, payload, stat.czxid);
    return broker ? MetadataRecords{RegisterBrokerRecord{*broker}} : MetadataRecords{};
  }
  if (path == znode::kController) {
    const auto controller = znode::parse_controller(payload);
    if (!controller) return {};
    return {ControllerRecord{*controller, known.controller_epoch}};
  }
  if (path == znode::kControllerEpoch) {
    const auto epoch = znode::parse_controller_epoch(payload);
    if (!epoch) return {};
    return {ControllerRecord{known.controller, *epoch}};
  }
  if (path == znode::kProducerIdBlock) {
    const auto block = znode::parse_producer_ids(payload);
    return block ? MetadataRecords{*block} : MetadataRecords{};
  }
  return settings_records(path, payload);
}

MetadataRecords records_of_deletion(std::string_view path, const MetadataImage& known) {
  if (const auto topic = znode::child_name(path, znode::kTopics))
    return {RemoveTopicRecord{*topic}};
  if (const auto id = znode::broker_in(path, znode::kBrokerIds)) {
    return {UnregisterBrokerRecord{*id}};
  }
  if (path == znode::kController) return {ControllerRecord{kNoBroker, known.controller_epoch}};
  return {};
}

MetadataImage read_image(const shm::Tree& tree, std::vector<std::string>* unreadable) {
  MetadataImage image;
  const auto read = [&](const std::string& path) {
    const shm::Node* const node = tree.find(path);
    if (node == nullptr || (path == znode::kProducerIdBlock && node->data.empty())) return;
    const MetadataRecords records = records_in(path, node->data, node->stat, image);
    if (records.empty() && unreadable != nullptr) unreadable->push_back(path);
    image.replay(records);
  };
  const auto read_children = [&](const std::string& parent) {
    for (const std::string& name : tree.children(parent)) read(znode::child(parent, name));
  };
  for (const char* path : {znode::kController, znode::kControllerEpoch, znode::kProducerIdBlock}) {
    read(path);
  }
  for (const char* parent :
       {znode::kBrokerIds, znode::kBrokerConfigs, znode::kTopicConfigs, znode::kTopics}) {
    read_children(parent);
  }
  for (const PartitionImage* partition : image.partitions()) {
    read(znode::partition_state(partition->id));
  }
  read_children(znode::kDeleteTopics);
  return image;
}

}  // namespace brokerlab::zookeeper
