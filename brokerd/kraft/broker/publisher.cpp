#include "brokerd/kraft/broker/publisher.h"

#include <fmt/core.h>

#include <set>

#include "brokerd/events/quorum.h"
#include "brokerd/kraft/metadata/settings_under.h"

namespace brokerlab::kraft {
namespace {

PartitionState state_for_broker(const PartitionImage& partition) {
  const LeaderAndIsr& state = *partition.state;
  return {
      state.leader,         state.leader_epoch,          state.partition_epoch,        state.isr,
      partition.replicas(), partition.assignment.adding, partition.assignment.removing};
}

void publish_broker_settings(const MetadataImage& image, BrokerContext& broker) {
  broker.settings.set_dynamic(settings_under(image.broker_settings, broker.id),
                              settings_under(image.broker_settings, kNoBroker));
}

}  // namespace

void note_role_causes(const std::vector<AppliedRecord>& batch, RoleCauses& causes) {
  for (const AppliedRecord& applied : batch) {
    for (const auto& [before, after] : applied.partitions) {
      const bool is_same = before && before->replicas() == after.replicas() &&
                           before->state->leader_epoch == after.state->leader_epoch;
      if (applied.origin && !is_same) causes[after.id] = applied.origin->decision;
    }
  }
}

void publish_settings(const MetadataImage& image, BrokerContext& broker) {
  publish_broker_settings(image, broker);
  for (const auto& [name, topic] : image.topics)
    broker.settings.set_topic_overrides(name, settings_under(image.topic_settings, name));
}

// A log without a topic id was being created when the broker died.
bool Publisher::is_stray(const Log& log) const {
  const PartitionImage* const partition = image_.metadata().find(log.id());
  if (partition == nullptr || !contains(partition->replicas(), broker_.id)) return true;
  return log.topic_id() && log.topic_id() != image_.metadata().topics.at(log.id().topic).id;
}

// The broker has not seen these replicas being deleted. The metadata may have been lost instead, so
// it keeps their records.
void Publisher::set_strays_aside(EventId cause) {
  std::vector<TopicPartition> strays;
  for (const auto& [id, log] : replicas_.logs().logs()) {
    if (is_stray(*log)) strays.push_back(id);
  }
  for (const TopicPartition& id : strays) {
    const std::string folder = replicas_.logs().set_aside(id);
    broker_.platform.journal.record(
        {.what = event::ReplicaSetAside{},
         .cause = cause,
         .partition = id,
         .text = fmt::format("Broker {} has a log of {} that the metadata does not give it. It "
                             "renames the folder to {}.",
                             broker_.id, to_string(id), folder)});
  }
}

std::vector<TopicPartition> Publisher::publish(const ImageDelta& delta, const RoleCauses& causes,
                                               EventId other_cause) {
  const MetadataImage& metadata = image_.metadata();
  // Topics are removed first, because a new one may have the same name.
  for (const ImageDelta::RemovedTopic& topic : delta.removed_topics)
    remove_topic(topic.name, topic.cause);
  for (const std::string& name : delta.topic_settings)
    broker_.settings.set_topic_overrides(name, settings_under(metadata.topic_settings, name));
  if (delta.broker_settings) publish_broker_settings(metadata, broker_);

  std::vector<TopicPartition> changed;
  if (delta.is_from_snapshot) {
    std::vector<std::string> known;
    for (const auto& [name, topic] : broker_.metadata.topics()) known.push_back(name);
    for (const std::string& name : known) remove_topic(name, other_cause);
    publish_settings(metadata, broker_);
    for (const PartitionImage* partition : metadata.partitions()) changed.push_back(partition->id);
  } else {
    for (const auto& [id, decision] : delta.partitions) changed.push_back(id);
  }
  if (delta.brokers || delta.is_from_snapshot) publish_brokers();

  std::vector<RoleChange> roles;
  std::vector<ReplicaStop> stops;
  std::vector<TopicPartition> own;
  for (const TopicPartition& id : changed) {
    const PartitionImage& partition = *metadata.find(id);
    const EventId cause = causes.contains(id) ? causes.at(id) : other_cause;
    cache_partition(partition);
    if (contains(partition.replicas(), broker_.id)) {
      roles.push_back({id, metadata.topics.at(id.topic).id, state_for_broker(partition), cause});
      own.push_back(id);
    } else if (replicas_.has_log(id)) {
      stops.push_back({.partition = id, .delete_log = true, .cause = cause});
    }
  }
  // Nobody waits for the results. A failed disk halts the broker.
  static_cast<void>(replicas_.stop_replicas(stops));
  static_cast<void>(replicas_.assume_roles(roles));
  if (!changed.empty()) replicas_.on_metadata_changed(changed);
  for (const ReplicaStop& stop : stops) groups_.follow_role(stop.partition, stop.cause);
  for (const TopicPartition& id : own) groups_.follow_role(id);
  return own;
}

// It does nothing if the image still has the topic that this broker knows by that name.
void Publisher::remove_topic(const std::string& name, EventId cause) {
  const auto known = broker_.metadata.topics().find(name);
  if (known == broker_.metadata.topics().end()) return;
  const Uuid topic_id = known->second.id;
  if (image_.topic_name(topic_id) != nullptr) return;
  std::set<TopicPartition> deleted;
  std::vector<ReplicaStop> stops;
  for (const auto& [index, state] : known->second.partitions) {
    deleted.insert({name, index});
    stops.push_back({.partition = {name, index}, .delete_log = true, .cause = cause});
  }
  static_cast<void>(replicas_.stop_replicas(stops));
  for (const TopicPartition& id : deleted) {
    broker_.metadata.remove_partition(id, topic_id);
    groups_.follow_role(id, cause);
  }
  groups_.forget_offsets_of(deleted);
}

void Publisher::publish_brokers() {
  std::map<BrokerId, BrokerInfo> fenced;
  BrokerList shutting_down;
  for (const auto& [id, registration] : image_.registrations()) {
    if (registration.is_fenced) fenced[id] = registration.info();
    if (registration.is_shutting_down) shutting_down.push_back(id);
  }
  broker_.metadata.set_brokers(kNoBroker, image_.metadata().brokers);
  broker_.metadata.set_unusable_brokers(std::move(fenced), std::move(shutting_down));
  // Other replicas may be offline now.
  for (const PartitionImage* partition : image_.metadata().partitions())
    cache_partition(*partition);
}

void Publisher::cache_partition(const PartitionImage& partition) {
  BrokerList offline = partition.replicas();
  std::erase_if(offline, [&](BrokerId replica) {
    return broker_.metadata.is_alive(replica) && image_.is_in_online_directory(partition, replica);
  });
  broker_.metadata.set_partition(partition.id, image_.metadata().topics.at(partition.id.topic).id,
                                 {state_for_broker(partition), std::move(offline),
                                  partition.state->elr, partition.state->last_known_elr});
}

}  // namespace brokerlab::kraft
