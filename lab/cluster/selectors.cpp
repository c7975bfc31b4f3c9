#include "lab/cluster/selectors.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

struct Selector {
  std::optional<BrokerId> id;
  std::string name;
  std::string subject;  // After the colon.
};

Selector parse_selector(std::string_view text) {
  if (const auto number = parse_integer(text)) {
    if (*number >= 0 && *number <= kBrokerIdMax) return {static_cast<BrokerId>(*number)};
    throw BadUsage(
        fmt::format("{} is not a broker's id, which is from 0 to {}.", *number, kBrokerIdMax));
  }
  const std::size_t colon = text.find(':');
  Selector selector{.name = lower_case(text.substr(0, colon))};
  if (colon != std::string_view::npos) selector.subject = text.substr(colon + 1);
  const bool stands_alone =
      selector.name == "all" || selector.name == "controller" || selector.name == "controllers";
  const bool known = std::ranges::count(selector_names(), selector.name) > 0;
  if (!known || stands_alone != selector.subject.empty()) {
    throw BadUsage(
        fmt::format("{} names no broker.{} Give an id, controller, controllers, leader:TOPIC-P, "
                    "follower:TOPIC-P, coordinator:GROUP, txn-coordinator:ID, rack:NAME or all.{}",
                    in_quotes(text), known ? "" : did_you_mean(selector.name, selector_names()),
                    selector.name == "client"
                        ? " A client:NAME goes with stop, kill, pause, resume, isolate and heal."
                        : ""));
  }
  if (selector.name == "leader" || selector.name == "follower") {
    (void)parse_partition(selector.subject);
  }
  return selector;
}

std::vector<Selector> parse_selectors(std::string_view text) {
  if (text.ends_with(',')) text.remove_suffix(1);  // As in "kill 1, 2".
  std::vector<Selector> selectors;
  for (const std::string_view part : split(text, ',')) {
    selectors.push_back(parse_selector(trim(part)));
  }
  return selectors;
}

BrokerId first_follower(const Snapshot& cluster, const PartitionStatus& partition) {
  for (const BrokerId id : partition.assignment.replicas) {
    const BrokerStatus* const broker = cluster.find(id);
    if (id != partition.leader() && broker && broker->registered && broker->process) return id;
  }
  return kNoBroker;
}

BrokerId leader_of_home(const PartitionStatus* home) {
  return home != nullptr ? home->leader() : kNoBroker;
}

// Kafka hashes the name of a group and a transactional id in the same way.
const PartitionStatus* home_in(const Snapshot& cluster, const char* topic_name,
                               const std::string& key) {
  const auto topic = cluster.topics.find(topic_name);
  if (topic == cluster.topics.end() || topic->second.partitions.empty()) return nullptr;
  const auto& partitions = topic->second.partitions;
  return &partitions[offsets_partition_for(key, static_cast<std::int32_t>(partitions.size()))];
}

BrokerList match_selector(const Snapshot& cluster, const Selector& selector) {
  if (selector.id) return {*selector.id};
  if (selector.name == "controllers" && cluster.is_kraft()) return cluster.voters();
  if (selector.name == "controller" || selector.name == "controllers") return {cluster.controller};
  if (selector.name == "coordinator")
    return {leader_of_home(home_of_group(cluster, selector.subject))};
  if (selector.name == "txn-coordinator")
    return {leader_of_home(home_of_transaction(cluster, selector.subject))};
  if (selector.name == "leader" || selector.name == "follower") {
    const PartitionStatus& partition = cluster.partition(parse_partition(selector.subject));
    return {selector.name == "leader" ? partition.leader() : first_follower(cluster, partition)};
  }
  BrokerList matches;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (selector.name == "all" || broker.rack == selector.subject) matches.push_back(broker.id);
  }
  return matches;
}

}  // namespace

const PartitionStatus* home_of_group(const Snapshot& cluster, const std::string& group) {
  return home_in(cluster, kOffsetsTopic, group);
}

const PartitionStatus* home_of_transaction(const Snapshot& cluster, const std::string& id) {
  return home_in(cluster, kTransactionTopic, id);
}

const std::vector<std::string>& selector_names() {
  static const std::vector<std::string> names = {"controller", "controllers", "leader",
                                                 "follower",   "coordinator", "txn-coordinator",
                                                 "rack",       "all"};
  return names;
}

Type broker_type() {
  return {"BROKER", [](const std::string& text) { (void)parse_selectors(text); }};
}

bool selects_all(const std::vector<std::string>& selectors) {
  return std::ranges::any_of(selectors, [](const auto& text) {
    return lower_case(text) == "all" || lower_case(text) == "controllers";
  });
}

BrokerList match_brokers(const Snapshot& cluster, const std::string& selector) {
  BrokerList matches;
  for (const Selector& each : parse_selectors(selector)) {
    for (const BrokerId id : match_selector(cluster, each)) {
      if (id != kNoBroker && !contains(matches, id)) matches.push_back(id);
    }
  }
  return matches;
}

BrokerList select_brokers(const Snapshot& cluster, const std::vector<std::string>& selectors) {
  BrokerList selected;
  for (const std::string& selector : selectors) {
    const BrokerList matches = match_brokers(cluster, selector);
    if (matches.empty() && cluster.is_kraft() && lower_case(selector) == "controller")
      throw Refused("No controller is active now. See: ctl quorum");
    if (matches.empty()) {
      throw Refused(fmt::format("No broker is {} now. See: ctl status", in_quotes(selector)));
    }
    for (const BrokerId id : matches) {
      if (!contains(selected, id)) selected.push_back(cluster.broker(id).id);
    }
  }
  return selected;
}

const BrokerStatus& select_broker(const Snapshot& cluster, const std::string& selector) {
  const BrokerList selected = select_brokers(cluster, {selector});
  if (selected.size() > 1) {
    throw Refused(fmt::format("{} means {}. Name just one of them.", in_quotes(selector),
                              cluster.name(selected)));
  }
  return cluster.broker(selected.front());
}

const BrokerStatus& require_broker(const BrokerStatus& node) {
  if (node.is_broker) return node;
  throw Refused(fmt::format(
      "Controller {} is not a broker, so it does not serve clients. Name a broker. `ctl status` "
      "lists them.",
      node.id));
}

}  // namespace brokerlab::lab
