#include "lab/explain/why/rules.h"

#include <map>

#include "lab/cluster/timeline.h"

namespace brokerlab::lab {

std::string_view rule_behind(const Event& event) {
  // An election goes by its strategy.
  static const std::map<std::string_view, std::string_view> rules = {
      {"session-expired",
       "A broker counts as alive until its session ends (zookeeper.session.timeout.ms)."},
      {"broker-left", "Its znode in /brokers/ids is ephemeral, and ends with the session."},
      {"broker-joined", "The controller watches /brokers/ids."},
      {"controller-elected", "Whoever creates /controller first is the controller."},
      {"new", "The first live replica leads a new partition."},
      {"offline",
       "Only a member of the ISR may lead (unclean.leader.election.enable=false), and the order "
       "of the replica list decides."},
      {"unclean",
       "With no live member of the ISR, any replica may lead if an operator asks or "
       "unclean.leader.election.enable=true."},
      {"preferred",
       "The first replica gets the partition back when an operator asks, or at the next check "
       "(auto.leader.rebalance.enable, leader.imbalance.check.interval.seconds)."},
      {"controlled-shutdown",
       "A stopping broker hands over its partitions first (controlled.shutdown.enable)."},
      {"reassignment", "A leader that is to go is replaced once the new replicas are in sync."},
      {"reachability",
       "A leader that its peers cannot reach is replaced (lab.reachability.check)."},
      {"replica-offline", "The controller takes a dead or stopping broker out of every ISR."},
      {"partition-offline", "The last member stays in the ISR, and only a member may lead."},
      {"election-failed",
       "A replica outside the ISR may not lead (unclean.leader.election.enable=false)."},
      {"isr-shrink-proposed",
       "A follower that lacks a record must catch up within replica.lag.time.max.ms."},
      {"isr-shrunk", "A leader's proposal counts only once the controller has recorded it."},
      {"isr-expand-proposed", "A follower may rejoin once it has reached the high watermark."},
      {"log-truncated", "The leader's log is the truth, and a follower cuts off what it lacks."},
      {"request-undelivered", "The controller never gives up on a broker that has a session."},
      {"broker-halted", "A broker whose only log folder fails exits at once (log.dirs)."},
      {"reassignment-started", "The replicas are the old and the new until the new are in sync."},
  };
  const auto found = rules.find(fact_of<std::string>(event, "strategy").value_or(event.kind));
  return found == rules.end() ? "" : found->second;
}

}  // namespace brokerlab::lab
