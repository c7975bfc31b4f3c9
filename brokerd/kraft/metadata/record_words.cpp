#include "brokerd/kraft/metadata/record_words.h"

#include <fmt/core.h>

#include <array>

#include "brokerd/base/counted.h"

namespace brokerlab::kraft {
namespace {

std::string leader_in_words(const LeaderAndIsr& state) {
  return fmt::format(
      "{} in leader epoch {}",
      state.leader == kNoBroker ? "no leader" : fmt::format("leader {}", state.leader),
      state.leader_epoch);
}

struct RecordWords {
  const AppliedRecord& applied;

  std::string operator()(const record::Other& other) const {
    return fmt::format("This record has type {}, which changes nothing that Brokerlab shows.",
                       other.type.id);
  }
  std::string operator()(const record::NoOp& /*nothing*/) const { return "Nothing changes."; }

  std::string operator()(const record::RegisterBroker& broker) const {
    const wire::RegisteredListener& first = broker.listeners.front();
    return fmt::format("Broker {} is registered at {}:{} with broker epoch {}, and is {}.",
                       broker.broker, first.host, first.port, broker.epoch,
                       broker.is_fenced ? "fenced" : "unfenced");
  }
  std::string operator()(const record::UnregisterBroker& broker) const {
    return fmt::format("Broker {} is no longer registered.", broker.broker);
  }
  std::string operator()(const record::BrokerRegistrationChange& change) const {
    if (change.is_shutting_down == true)
      return fmt::format("Broker {} is shutting down.", change.broker);
    if (!change.fencing) return fmt::format("Broker {} has other log folders.", change.broker);
    if (change.fencing == record::Fencing::kUnfence)
      return fmt::format("Broker {} is unfenced.", change.broker);
    return fmt::format("Broker {} {} fenced.", change.broker, applied.was_fenced ? "stays" : "is");
  }

  std::string operator()(const record::Topic& topic) const {
    return fmt::format("The topic {} is created, with the id {}.", topic.name, to_string(topic.id));
  }
  std::string operator()(const record::RemoveTopic& /*topic*/) const {
    return fmt::format("The topic {} is deleted.", applied.topic);
  }

  std::string operator()(const record::Partition& added) const {
    const PartitionImage& partition = applied.partitions.front().after;
    return fmt::format("{} has replicas {}, ISR {}, and {}.", to_string(partition.id),
                       to_string(added.replicas), to_string(added.isr),
                       leader_in_words(*partition.state));
  }
  std::string operator()(const record::PartitionChange& change) const {
    const PartitionImage& partition = applied.partitions.front().after;
    std::string parts;
    const auto add = [&](const std::string& part) { parts += (parts.empty() ? "" : "; ") + part; };
    const auto add_list = [&](const char* name, const std::optional<BrokerList>& list) {
      if (list) add(fmt::format("{} {}", name, to_string(*list)));
    };
    if (change.leader) add(leader_in_words(*partition.state));
    add_list("ISR", change.isr);
    add_list("ELR", change.elr);
    add_list("last known leader", change.last_known_elr);
    add_list("replicas", change.replicas);
    add_list("adding", change.adding);
    add_list("removing", change.removing);
    if (change.recovering)
      add(*change.recovering ? "a leader that is recovering from an unclean election"
                             : "a leader that has recovered");
    if (change.directories && !change.replicas) add("a replica in another log folder");
    return fmt::format("{} now has: {}.", to_string(partition.id), parts);
  }
  std::string operator()(const record::ClearElr& clear) const {
    return fmt::format("The eligible leader replicas of {} are forgotten. That changes {}.",
                       clear.topic.empty() ? "all topics" : "the topic " + clear.topic,
                       counted(std::ssize(applied.partitions), "partition"));
  }

  std::string operator()(const record::Config& config) const {
    std::string owner =
        (config.type == wire::ResourceType::kBroker ? "broker " : "") + config.resource;
    if (config.type == wire::ResourceType::kTopic) owner = "the topic " + config.resource;
    if (config.resource.empty()) owner = "all brokers";
    if (!config.value) return fmt::format("{} is no longer set for {}.", config.key, owner);
    return fmt::format("{} is set to {} for {}.", config.key, *config.value, owner);
  }
  std::string operator()(const record::FeatureLevel& feature) const {
    return fmt::format("The feature {} has level {}.", feature.name, feature.level);
  }
  std::string operator()(const record::ProducerIds& ids) const {
    if (ids.broker == kNoBroker)
      return fmt::format("The next free producer id is {}.", ids.next_id);
    return fmt::format("Broker {} gets a block of producer ids, which ends before {}.", ids.broker,
                       ids.next_id);
  }
};

}  // namespace

std::string kind_of_record(const AnyRecord& record) {
  static constexpr std::array<const char*, std::variant_size_v<AnyRecord>> kNames = {
      "Other",        "RegisterBroker", "UnregisterBroker",         "Topic",
      "Partition",    "Config",         "PartitionChange",          "RemoveTopic",
      "FeatureLevel", "ProducerIds",    "BrokerRegistrationChange", "NoOp",
      "ClearElr"};
  return kNames.at(record.index());
}

std::string record_in_words(const AppliedRecord& applied) {
  return std::visit(RecordWords{applied}, applied.record);
}

}  // namespace brokerlab::kraft
