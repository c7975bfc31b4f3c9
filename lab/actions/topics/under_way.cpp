#include "lab/actions/topics/under_way.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "lab/cluster/throttles.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

Output show_copying(const Snapshot& cluster, const PartitionStatus& partition, BrokerId id) {
  const ReplicaView* const leader = cluster.replica(partition.leader(), partition.partition);
  const ReplicaView* const copy = cluster.replica(id, partition.partition);
  const BrokerStatus* const broker = cluster.find(id);
  std::optional<std::int64_t> total, copied;
  std::string text;
  if (broker == nullptr || broker->state != ProcessState::kRunning) {
    text = fmt::format("broker {} is not running", id);
  } else if (leader == nullptr) {
    text = fmt::format("broker {} has no leader to copy from", id);
  } else {
    total = leader->log_end - leader->log_start;
    copied = std::clamp<std::int64_t>(copy ? copy->log_end - leader->log_start : 0, 0, *total);
    text = fmt::format("broker {} has {} of {} ({}%)", id, *copied, counted(*total, "record"),
                       *total == 0 ? 100 : 100 * *copied / *total);
  }
  return {text, Json::object({{"broker", id}, {"copied", copied}, {"total", total}})};
}

}  // namespace

std::vector<const PartitionStatus*> moving_partitions(const Snapshot& cluster) {
  std::vector<const PartitionStatus*> moving;
  for (const auto& [name, topic] : cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      if (partition.assignment.is_moving()) moving.push_back(&partition);
    }
  }
  return moving;
}

Output show_move(const Snapshot& cluster, const PartitionStatus& partition) {
  const auto& [replicas, adding, removing, directories] = partition.assignment;
  BrokerList target;
  std::vector<std::string> texts;
  std::vector<Json> awaited;
  for (const BrokerId id : replicas) {
    if (contains(removing, id)) continue;
    target.push_back(id);
    if (partition.state && contains(partition.state->isr, id)) continue;
    const Output copying = show_copying(cluster, partition, id);
    texts.push_back(copying.text);
    awaited.push_back(copying.json);
  }
  const bool throttled = is_throttled(cluster, partition.partition);
  return {fmt::format("{} to {}{}{}{}.", to_string(partition.partition), to_string(target),
                      throttled ? ", throttled" : "", texts.empty() ? "" : ": ", join(texts, "; ")),
          Json::object({{"topic", partition.partition.topic},
                        {"partition", partition.partition.index},
                        {"replicas", replicas},
                        {"target", target},
                        {"adding", adding},
                        {"removing", removing},
                        {"throttled", throttled},
                        {"waiting_for", awaited}})};
}

std::vector<std::string> topics_being_deleted(const Snapshot& cluster) {
  std::vector<std::string> names;
  names.reserve(cluster.deleting.size());
  for (const auto& [name, holders] : cluster.deleting) names.push_back(name);
  return names;
}

BrokerList holding_up_deletion(const Snapshot& cluster, const std::string& topic) {
  BrokerList absent = cluster.deleting.contains(topic) ? cluster.deleting.at(topic) : BrokerList();
  std::erase_if(absent, [&](BrokerId id) {
    const BrokerStatus* const broker = cluster.find(id);
    return broker != nullptr && broker->registered && cluster.beats(*broker) &&
           cluster.faults.find_cut(raw(cluster.controller), raw(id)) == nullptr;
  });
  return absent;
}

std::string describe_deletion(const Snapshot& cluster, const std::string& topic) {
  const BrokerList absent = holding_up_deletion(cluster, topic);
  return fmt::format("Topic {} is hidden from clients. Its name stays taken until {}.", topic,
                     absent.empty() ? "every replica is deleted"
                                    : "the controller reaches " + name_brokers(absent));
}

}  // namespace brokerlab::lab
