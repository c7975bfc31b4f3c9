#include "brokerd/controller/leader_change.h"

#include <fmt/core.h>

#include "brokerd/controller/election.h"

namespace brokerlab {
namespace {

Event left_isr(const PartitionImage& partition, const LeaderAndIsr& next, BrokerId replica,
               std::string_view reason) {
  const std::string name = to_string(partition.id);
  if (contains(next.isr, replica)) {
    return {
        .what = event::PartitionOffline{change_to(partition, next)},
        .broker = replica,
        .text = fmt::format("{} is offline: broker {} {}, and was the last in its ISR. It stays "
                            "in the ISR, as the only one known to have every committed record.",
                            name, replica, reason)};
  }
  return {.what = event::ReplicaOffline{change_to(partition, next)},
          .broker = replica,
          .text = fmt::format("Broker {} {}, so it leaves the ISR of {}, which is now {}{}.",
                              replica, reason, name, to_string(next.isr),
                              next.leader == kNoBroker ? ", with no leader" : "")};
}

}  // namespace

bool elect_leader(Decision& decision, const PartitionImage& partition) {
  return elect_leader(decision, partition,
                      decision.settings.topic(partition.id.topic).unclean_election);
}

bool elect_leader(Decision& decision, const PartitionImage& partition, bool allow_unclean) {
  const BrokerList online = decision.cluster.online(partition.replicas());
  if (!partition.state) {
    const auto first = elect_first_leader(online);
    if (first)
      install_leader(decision, partition, *first, event::ElectionStrategy::kNew,
                     "the first live replica");
    return first.has_value();
  }
  // Without lab.reachability.check the two lists are the same, as they are in Kafka.
  for (const BrokerList& candidates : {decision.cluster.reachable(online), online}) {
    if (const auto next = elect_from_isr(*partition.state, candidates)) {
      install_leader(decision, partition, *next, event::ElectionStrategy::kOffline,
                     kFirstLiveInIsr);
      return true;
    }
  }
  const auto next = allow_unclean ? elect_unclean(*partition.state, online) : std::nullopt;
  if (!next) return false;
  ++decision.unclean_elections;
  install_leader(decision, partition, *next, event::ElectionStrategy::kUnclean,
                 "the first live replica. It was not in the ISR, so this election is unclean");
  return true;
}

void take_replica_offline(Decision& decision, const PartitionImage& partition, BrokerId replica,
                          std::string_view reason) {
  decision.stopped_replicas[replica].emplace(partition.id, StopReason::kOffline);
  if (!partition.state) return;
  if (const auto next = remove_from_isr(*partition.state, replica)) {
    decision.set_state(partition, *next, left_isr(partition, *next, replica, reason));
  }
}

void install_leader(Decision& decision, const PartitionImage& partition, const LeaderAndIsr& next,
                    event::ElectionStrategy strategy, std::string_view rule) {
  decision.cluster.offline.erase(partition.id);
  decision.set_state(
      partition, next,
      {.what = event::LeaderElected{strategy, change_to(partition, next)},
       .broker = next.leader,
       .text = fmt::format(
           "The controller elects broker {} to lead {}: {}. Leader epoch {}, ISR {}.", next.leader,
           to_string(partition.id), rule, next.leader_epoch, to_string(next.isr))});
}

}  // namespace brokerlab
