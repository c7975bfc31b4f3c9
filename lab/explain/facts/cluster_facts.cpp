#include "lab/explain/facts/cluster_facts.h"

#include <fmt/core.h>

#include <algorithm>

#include "lab/cluster/nodes.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::lab {
namespace {

Answer one_broker(BrokerId broker) {
  return broker == kNoBroker ? Answer{} : Answer::of(raw(broker));
}

Answer broker_set(BrokerList brokers) {
  return {.kind = Answer::Kind::kSet, .brokers = std::move(brokers)};
}

// A selector is also a fact.
FactDefinition selector_fact(const std::string& name, Subject::Kind kind, std::string summary) {
  const auto answer = [name](Context&, const Snapshot& cluster, const Subject& subject) {
    const std::string rest = subject.topic.empty() ? subject.name : to_string(subject.partition);
    const BrokerList matches = match_brokers(cluster, rest.empty() ? name : name + ":" + rest);
    if (name == "all" || name == "rack" || name == "controllers") return broker_set(matches);
    return one_broker(matches.empty() ? kNoBroker : matches.front());
  };
  return {name, kind, std::move(summary), answer};
}

// A fact that the metadata records, and of which each replica has a belief of its own. One that is
// not recorded at all is asked of the leader.
FactDefinition partition_fact(std::string name, std::string summary,
                              Answer (*recorded)(const LeaderAndIsr&),
                              Answer (*believed)(const ReplicaView&)) {
  const auto answer = [=](Context&, const Snapshot& cluster, const Subject& subject) {
    const PartitionStatus& partition = cluster.partition(subject.partition);
    if (!subject.viewer && recorded != nullptr) {
      return partition.state ? recorded(*partition.state) : Answer{};
    }
    const BrokerId viewer = subject.viewer.value_or(partition.leader());
    if (viewer == kNoBroker) return Answer{};
    const BrokerStatus& broker = cluster.broker(viewer);
    if (const ReplicaView* const replica = broker.replica(subject.partition)) {
      return believed(*replica);
    }
    return Answer::unknown(fmt::format("{} {}.", capitalized(cluster.name(viewer)),
                                       broker.process ? "holds no replica of it" : "is down"));
  };
  return {std::move(name), Subject::Kind::kPartitionOrBelief, std::move(summary), answer};
}

FactDefinition counting_fact(std::string name, std::string summary,
                             bool (*counts)(const Snapshot&, const PartitionStatus&)) {
  const auto answer = [counts](Context&, const Snapshot& cluster, const Subject&) {
    std::int64_t count = 0;
    for (const auto& [topic_name, topic] : cluster.topics) {
      for (const PartitionStatus& partition : topic.partitions) {
        if (counts(cluster, partition)) ++count;
      }
    }
    return Answer::of(count);
  };
  return {std::move(name), Subject::Kind::kNone, std::move(summary), answer};
}

Answer health_of(Context&, const Snapshot& cluster, const Subject&) {
  const auto no = [](const std::string& why) {
    return Answer{.kind = Answer::Kind::kText, .text = "no", .detail = why + "."};
  };
  for (const auto& [name, topic] : cluster.topics) {
    for (const PartitionStatus& status : topic.partitions) {
      const std::string partition = to_string(status.partition);
      // As in Kafka, a leader that was moved away while it was not registered is never told.
      BrokerList leaders = cluster.claimants(status.partition);
      std::erase_if(leaders,
                    [&](BrokerId id) { return !contains(status.assignment.replicas, id); });
      if (leaders != BrokerList{status.leader()}) {
        return no(partition + " has not just the one leader that is on record");
      }
      if (status.under_replicated()) return no(partition + " has not filled its ISR");
      if (status.assignment.is_moving()) return no(partition + " has not finished its move");
    }
  }
  if (!cluster.deleting.empty()) return no("A deletion has not ended");
  return Answer::of("yes");
}

Answer fenced_brokers(Context&, const Snapshot& cluster, const Subject&) {
  require_kraft(cluster);
  BrokerList fenced;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (broker.fenced) fenced.push_back(broker.id);
  }
  return broker_set(fenced);
}

Answer restarts_of(Context& context, const Snapshot& cluster, const Subject& subject) {
  const BrokerStatus& broker = select_broker(cluster, subject.name);
  if (broker.started_by_hand()) return Answer::unknown("It was started by hand.");
  return Answer::of(std::max<std::int64_t>(context.nodes().start_count(broker.id) - 1, 0));
}

}  // namespace

std::vector<FactDefinition> cluster_facts() {
  using Kind = Subject::Kind;
  return {
      partition_fact(
          "leader", "The leader",
          [](const LeaderAndIsr& state) { return one_broker(state.leader); },
          [](const ReplicaView& replica) { return one_broker(replica.leader); }),
      partition_fact(
          "isr", "The in-sync replicas",
          [](const LeaderAndIsr& state) { return broker_set(state.isr); },
          [](const ReplicaView& replica) { return broker_set(replica.isr); }),
      partition_fact(
          "isr-size", "How many replicas are in sync",
          [](const LeaderAndIsr& state) { return Answer::of(std::ssize(state.isr)); },
          [](const ReplicaView& replica) { return Answer::of(std::ssize(replica.isr)); }),
      partition_fact(
          "epoch", "The leader epoch",
          [](const LeaderAndIsr& state) { return Answer::of(raw(state.leader_epoch)); },
          [](const ReplicaView& replica) { return Answer::of(raw(replica.leader_epoch)); }),
      partition_fact(
          "hw", "The high watermark", nullptr,
          [](const ReplicaView& replica) { return Answer::of(raw(replica.high_watermark)); }),
      partition_fact("log-end", "The offset that the next record gets", nullptr,
                     [](const ReplicaView& replica) { return Answer::of(raw(replica.log_end)); }),
      {"elr", Kind::kPartition, "The eligible leader replicas (only KRaft has any)",
       [](Context&, const Snapshot& cluster, const Subject& subject) {
         const auto& state = cluster.partition(subject.partition).state;
         return broker_set(state ? state->elr : BrokerList());
       }},
      {"replicas", Kind::kPartition, "The replica list, in order",
       [](Context&, const Snapshot& cluster, const Subject& subject) {
         return Answer{.kind = Answer::Kind::kList,
                       .brokers = cluster.partition(subject.partition).assignment.replicas};
       }},
      selector_fact("follower", Kind::kPartition, "The first live replica that does not lead"),
      selector_fact("controller", Kind::kNone, "The broker in /controller, or KRaft's active one"),
      selector_fact("controllers", Kind::kNone, "In KRaft mode, every controller"),
      {"controller-epoch", Kind::kNone, "It rises with each election of a controller",
       [](Context&, const Snapshot& cluster, const Subject&) {
         return Answer::of(raw(cluster.controller_epoch));
       }},
      {"quorum-epoch", Kind::kNone, "In KRaft mode, the epoch of the quorum",
       [](Context&, const Snapshot& cluster, const Subject&) {
         require_kraft(cluster);
         return Answer::of(raw(cluster.controller_epoch));
       }},
      {"fenced", Kind::kNone, "In KRaft mode, the brokers that are fenced", fenced_brokers},
      {"live", Kind::kNone, "The registered brokers; in KRaft mode, the unfenced",
       [](Context&, const Snapshot& cluster, const Subject&) {
         return broker_set(cluster.live());
       }},
      selector_fact("all", Kind::kNone, "Every broker, live or not"),
      selector_fact("rack", Kind::kName, "The brokers in that rack"),
      selector_fact("coordinator", Kind::kName, "That group's coordinator"),
      selector_fact("txn-coordinator", Kind::kName, "The coordinator of that transactional id"),
      counting_fact("under-replicated", "How many partitions lack a replica in their ISR",
                    [](const Snapshot&, const PartitionStatus& partition) {
                      return partition.under_replicated();
                    }),
      counting_fact("offline", "How many partitions have no registered leader",
                    [](const Snapshot& cluster, const PartitionStatus& partition) {
                      return cluster.offline(partition);
                    }),
      {"healthy", Kind::kNone, "yes if all are led, in sync, and not moving or deleted", health_of},
      {"restarts", Kind::kBroker, "How often ctl has started it again", restarts_of},
  };
}

}  // namespace brokerlab::lab
