#include "brokerd/kraft/metadata/cluster_image.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab::kraft {
namespace {

// The ids below 100 are not those of folders. They say that a replica's folder is not known yet.
bool is_reserved_directory(const Uuid& id) {
  return id < Uuid{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 100}};
}

PartitionImage with_change(PartitionImage partition, const record::PartitionChange& change) {
  const auto take = [](auto& field, const auto& value) {
    if (value) field = *value;
  };
  Assignment& assignment = partition.assignment;
  take(assignment.replicas, change.replicas);
  take(assignment.adding, change.adding);
  take(assignment.removing, change.removing);
  take(assignment.directories, change.directories);
  LeaderAndIsr& state = *partition.state;
  take(state.leader, change.leader);
  take(state.isr, change.isr);
  take(state.recovering, change.recovering);
  take(state.elr, change.elr);
  take(state.last_known_elr, change.last_known_elr);
  if (change.leader) state.leader_epoch = after(state.leader_epoch);
  state.partition_epoch = after(state.partition_epoch);
  return partition;
}

bool has_folder_for_each_replica(const Assignment& assignment) {
  return !assignment.replicas.empty() &&
         assignment.directories.size() == assignment.replicas.size();
}

record::Partition as_record(const Uuid& topic, const PartitionImage& partition) {
  const Assignment& assignment = partition.assignment;
  const LeaderAndIsr& state = *partition.state;
  const auto if_any = [](const BrokerList& list) {
    return list.empty() ? std::nullopt : std::optional(list);
  };
  return {partition.id.index,
          topic,
          assignment.replicas,
          state.isr,
          assignment.removing,
          assignment.adding,
          state.leader,
          state.leader_epoch,
          state.partition_epoch,
          assignment.directories,
          state.recovering ? std::optional(true) : std::nullopt,
          if_any(state.elr),
          if_any(state.last_known_elr)};
}

}  // namespace

// Turns each of Kafka's records into the records of MetadataImage, which state results.
struct ClusterImage::Applier {
  ClusterImage& image;
  AppliedRecord& applied;
  MetadataImage& metadata = image.metadata_;

  bool operator()(const record::Other& /*other*/) const { return true; }
  bool operator()(const record::NoOp& /*nothing*/) const { return true; }

  bool operator()(const record::RegisterBroker& broker) {
    if (broker.listeners.empty()) return false;
    return set_registration({broker, applied.offset});
  }

  bool operator()(const record::BrokerRegistrationChange& change) {
    const Registration* const old = image.registration(change.broker);
    if (old == nullptr || old->epoch != change.epoch) return false;
    Registration next = *old;
    if (change.fencing) next.is_fenced = change.fencing == record::Fencing::kFence;
    if (change.is_shutting_down == true) next.is_shutting_down = true;
    return set_registration(next);
  }

  bool operator()(const record::UnregisterBroker& broker) {
    const Registration* const old = image.registration(broker.broker);
    if (old == nullptr || old->epoch != broker.epoch) return false;
    applied.was_fenced = old->is_fenced;
    image.registrations_.erase(broker.broker);
    return applied.was_fenced || metadata.apply(UnregisterBrokerRecord{broker.broker});
  }

  bool operator()(const record::Topic& topic) {
    if (check_topic_name(topic.name) || image.topic_names_.contains(topic.id)) return false;
    if (!metadata.apply(TopicRecord{topic.name, topic.id})) return false;
    image.topic_names_[topic.id] = applied.topic = topic.name;
    return true;
  }

  // The name is free at once. No broker has to confirm that it has deleted its replicas.
  bool operator()(const record::RemoveTopic& topic) {
    const auto removed = image.topic_names_.extract(topic.id);
    if (!removed) return false;
    applied.topic = removed.mapped();
    return metadata.apply(HideTopicRecord{applied.topic}) &&
           metadata.apply(RemoveTopicRecord{applied.topic});
  }

  bool operator()(const record::Partition& added) {
    const std::string* const name = image.topic_name(added.topic);
    if (name == nullptr) return false;
    const PartitionImage partition{
        .id = {applied.topic = *name, added.index},
        .assignment = {added.replicas, added.adding, added.removing, added.directories},
        .state = LeaderAndIsr{.leader = added.leader,
                              .leader_epoch = added.leader_epoch,
                              .isr = added.isr,
                              .partition_epoch = added.partition_epoch,
                              .recovering = added.recovering.value_or(false),
                              .elr = added.elr.value_or(BrokerList{}),
                              .last_known_elr = added.last_known_elr.value_or(BrokerList{})}};
    if (!has_folder_for_each_replica(partition.assignment) ||
        !metadata.apply(PartitionRecord{partition.id, partition.assignment}))
      return false;
    applied.partitions.push_back({std::nullopt, partition});
    return metadata.apply(LeaderAndIsrRecord{partition.id, *partition.state});
  }

  bool operator()(const record::PartitionChange& change) {
    const PartitionImage* const partition = image.partition(change.topic, change.index);
    if (partition == nullptr) return false;
    applied.topic = partition->id.topic;
    return change_partition(*partition, change);
  }

  bool operator()(const record::ClearElr& clear) {
    applied.topic = clear.topic;
    for (const PartitionImage* partition : metadata.partitions()) {
      if (!clear.topic.empty() && partition->id.topic != clear.topic) continue;
      if (partition->state->elr.empty() && partition->state->last_known_elr.empty()) continue;
      change_partition(*partition, {.elr = BrokerList{}, .last_known_elr = BrokerList{}});
    }
    return true;
  }

  bool operator()(const record::Config& config) {
    const auto edited = [&](const auto& all, const auto& key) {
      Properties settings = all.contains(key) ? all.at(key) : Properties{};
      settings.erase(config.key);
      if (config.value) settings[config.key] = *config.value;
      return settings;
    };
    if (config.type == wire::ResourceType::kTopic) {
      applied.topic = config.resource;
      return metadata.apply(
          TopicSettingsRecord{config.resource, edited(metadata.topic_settings, config.resource)});
    }
    if (config.type != wire::ResourceType::kBroker)
      return true;  // Only real Kafka has other types.
    const auto id = config.resource.empty() ? raw(kNoBroker) : parse_integer(config.resource);
    if (!id) return false;
    const auto broker = static_cast<BrokerId>(*id);
    return metadata.apply(BrokerSettingsRecord{broker, edited(metadata.broker_settings, broker)});
  }

  bool operator()(const record::FeatureLevel& feature) {
    image.features_[feature.name] = feature.level;
    if (feature.level == 0) image.features_.erase(feature.name);
    return true;
  }

  bool operator()(const record::ProducerIds& ids) {
    if (ids.next_id <= metadata.next_producer_id) return false;
    return metadata.apply(
        ProducerIdsRecord{ids.broker, metadata.next_producer_id, ids.next_id - 1});
  }

  bool set_registration(const Registration& next) {
    applied.was_fenced = !metadata.brokers.contains(next.broker);
    image.registrations_[next.broker] = next;
    if (!next.is_fenced) return metadata.apply(RegisterBrokerRecord{next.info()});
    return applied.was_fenced || metadata.apply(UnregisterBrokerRecord{next.broker});
  }

  bool change_partition(const PartitionImage& partition, const record::PartitionChange& change) {
    const PartitionImage next = with_change(partition, change);
    if (!has_folder_for_each_replica(next.assignment)) return false;
    applied.partitions.push_back({partition, next});
    return metadata.apply(AssignmentRecord{next.id, next.assignment}) &&
           metadata.apply(LeaderAndIsrRecord{next.id, *next.state});
  }
};

std::optional<AppliedRecord> ClusterImage::apply(LogEntry entry, Offset offset) {
  AppliedRecord applied{std::move(entry), offset};
  if (!std::visit(Applier{*this, applied}, applied.record)) return std::nullopt;
  return applied;
}

std::vector<AnyRecord> ClusterImage::as_records() const {
  std::vector<AnyRecord> records;
  const auto add_settings = [&](wire::ResourceType type, const std::string& resource,
                                const Properties& settings) {
    for (const auto& [key, value] : settings)
      records.emplace_back(record::Config{type, resource, key, value});
  };
  for (const auto& [name, level] : features_)
    records.emplace_back(record::FeatureLevel{name, level});
  for (const auto& [id, broker] : registrations_)
    records.emplace_back(static_cast<const record::RegisterBroker&>(broker));
  for (const auto& [name, topic] : metadata_.topics) {
    records.emplace_back(record::Topic{name, topic.id});
    for (const PartitionImage& each : topic.partitions)
      records.emplace_back(as_record(topic.id, each));
  }
  for (const auto& [name, settings] : metadata_.topic_settings)
    add_settings(wire::ResourceType::kTopic, name, settings);
  for (const auto& [id, settings] : metadata_.broker_settings) {
    add_settings(wire::ResourceType::kBroker, id == kNoBroker ? "" : std::to_string(raw(id)),
                 settings);
  }
  if (metadata_.next_producer_id > 0)
    records.emplace_back(record::ProducerIds{.next_id = metadata_.next_producer_id});
  return records;
}

const Registration* ClusterImage::registration(BrokerId broker) const {
  const auto found = registrations_.find(broker);
  return found == registrations_.end() ? nullptr : &found->second;
}

const std::string* ClusterImage::topic_name(const Uuid& id) const {
  const auto found = topic_names_.find(id);
  return found == topic_names_.end() ? nullptr : &found->second;
}

const PartitionImage* ClusterImage::partition(const Uuid& topic, std::int32_t index) const {
  const std::string* const name = topic_name(topic);
  return name == nullptr ? nullptr : metadata_.find({*name, index});
}

bool ClusterImage::is_usable(BrokerId broker) const {
  const Registration* const found = registration(broker);
  return found != nullptr && found->is_usable();
}

bool ClusterImage::is_in_online_directory(const PartitionImage& partition, BrokerId replica) const {
  const Registration* const broker = registration(replica);
  if (broker == nullptr) return false;
  const auto position =
      std::ranges::find(partition.replicas(), replica) - partition.replicas().begin();
  const std::vector<Uuid>& directories = partition.assignment.directories;
  return position == std::ssize(directories) || broker->has_directory(directories[position]);
}

bool Registration::has_directory(const Uuid& id) const {
  return is_reserved_directory(id) || !directories || std::ranges::count(*directories, id) > 0;
}

BrokerInfo Registration::info() const {
  BrokerInfo result{.id = broker, .epoch = epoch, .rack = rack};
  for (const auto& listener : listeners)
    result.listeners.push_back({listener.name, {listener.host, listener.port}});
  result.endpoint = result.listeners.front().endpoint;
  return result;
}

const std::vector<wire::SupportedFeature>& supported_features() {
  // Level 33 is 4.4-IV2.
  static const std::vector<wire::SupportedFeature> features = {
      {"metadata.version", 33, 33},
      {"eligible.leader.replicas.version", 1, 1},
      {"transaction.version", 2, 2}};
  return features;
}

}  // namespace brokerlab::kraft
