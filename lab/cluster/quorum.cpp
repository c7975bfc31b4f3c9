#include "lab/cluster/quorum.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "brokerd/config/value_check.h"
#include "brokerd/wire/error.h"

namespace brokerlab::lab {
namespace {

std::optional<Duration> timer_setting(const BrokerStatus& node, const std::string& key) {
  const auto found = node.settings.find(key);
  if (found == node.settings.end()) return std::nullopt;
  return Milliseconds{integer_in(found->second).value_or(0)};
}

bool is_running_voter(const BrokerStatus& voter) { return voter.state == ProcessState::kRunning; }

// A follower writes before each vote and each fetch. No leader or candidate waits this long for it.
bool has_hopeless_disk(const Snapshot& cluster, const BrokerStatus& voter) {
  const shm::Fault* const disk = cluster.faults.find(shm::Fault::Kind::kDiskSlow, raw(voter.id));
  const auto is_past = [&](const std::string& key) {
    const std::optional<Duration> timer = timer_setting(voter, key);
    return timer && Duration{disk->delay_ns} >= 2 * *timer;
  };
  return disk != nullptr && disk->after_bytes == 0 &&
         is_past("controller.quorum.fetch.timeout.ms") &&
         is_past("controller.quorum.election.timeout.ms");
}

// A request between two nodes that takes this long is given up before its reply comes.
bool is_too_far(const Snapshot& cluster, const BrokerStatus& node, BrokerId other) {
  const Duration round_trip{cluster.faults.round_trip_delay_ns(raw(node.id), raw(other))};
  if (round_trip == Duration::zero()) return false;
  const auto timeout = timer_setting(node, "controller.quorum.request.timeout.ms");
  return timeout && round_trip >= *timeout;
}

bool can_take_part(const Snapshot& cluster, const BrokerStatus& voter) {
  return is_running_voter(voter) &&
         (cluster.controllers.size() == 1 ||
          !is_delayed_past(cluster, voter, "controller.quorum.request.timeout.ms"));
}

template <class Test>
bool has_majority(const Snapshot& cluster, const BrokerStatus& leader, const Test& is_connected) {
  const auto count = std::ranges::count_if(cluster.controllers, [&](const BrokerStatus& voter) {
    return voter.id == leader.id || (can_take_part(cluster, voter) &&
                                     !has_hopeless_disk(cluster, voter) && is_connected(voter.id));
  });
  return can_take_part(cluster, leader) && static_cast<std::size_t>(count) >= cluster.majority();
}

}  // namespace

void require_kraft(const Snapshot& cluster) {
  if (cluster.is_kraft()) return;
  throw Refused(
      "This lab is in ZooKeeper mode, which has no quorum of controllers and no fencing. Its "
      "metadata is in the registry: see `ctl registry ls`. For a lab in KRaft mode: ctl down "
      "--purge; ctl up --mode kraft");
}

void refuse_controllers_as_replicas(const Snapshot& cluster, const BrokerList& replicas) {
  for (const BrokerStatus& voter : cluster.controllers) {
    if (voter.is_broker || !contains(replicas, voter.id)) continue;
    const std::string error = to_string(Error::kInvalidReplicaAssignment);
    throw Refused(fmt::format("{}: controller {} is not a broker, so it cannot hold a replica. "
                              "`ctl status` lists the brokers.",
                              error, voter.id),
                  {error});
  }
}

bool is_delayed_past(const Snapshot& cluster, const BrokerStatus& node, const std::string& key) {
  const shm::Fault* const link = cluster.faults.find(shm::Fault::Kind::kSlow, raw(node.id));
  const std::optional<Duration> timer = timer_setting(node, key);
  return link != nullptr && timer && Duration{link->delay_ns} >= *timer;
}

bool has_working_controller(const Snapshot& cluster) {
  const BrokerStatus* const active = cluster.find(cluster.controller);
  return active != nullptr && has_majority(cluster, *active, [&](BrokerId voter) {
           return cluster.reaches_controller(voter, active->id) &&
                  !is_too_far(cluster, *active, voter);
         });
}

bool can_elect_controller(const Snapshot& cluster) {
  return std::ranges::any_of(cluster.controllers, [&](const BrokerStatus& candidate) {
    return has_majority(cluster, candidate, [&](BrokerId voter) {
      return cluster.reaches_controller(voter, candidate.id) &&
             cluster.reaches_controller(candidate.id, voter) &&
             !is_too_far(cluster, candidate, voter);
    });
  });
}

std::optional<std::string> quorum_obstacle(const Snapshot& cluster) {
  if (!cluster.is_kraft() || has_working_controller(cluster) || can_elect_controller(cluster))
    return std::nullopt;
  const auto running = std::ranges::count_if(cluster.controllers, is_running_voter);
  if (running == 0) return "no controller runs";
  if (static_cast<std::size_t>(running) >= cluster.majority())
    return "no majority of the controllers can reach each other in time";
  return fmt::format("only {} of the {} controllers {}, and a majority is {}", running,
                     cluster.controllers.size(), running == 1 ? "runs" : "run", cluster.majority());
}

std::optional<std::string> obstacle_to_controller(const Snapshot& cluster,
                                                  const BrokerStatus& node) {
  if (auto obstacle = quorum_obstacle(cluster)) return obstacle;
  if (has_working_controller(cluster)) {
    if (is_too_far(cluster, node, cluster.controller))
      return "its link to the active controller is too slow";
    if (cluster.reaches_controller(node.id, cluster.controller)) return std::nullopt;
    return "it cannot reach the active controller";
  }
  const auto is_in_reach = [&](const BrokerStatus& voter) {
    return voter.id != node.id && is_running_voter(voter) &&
           cluster.reaches_controller(node.id, voter.id);
  };
  const bool is_whole_quorum = node.is_voter && cluster.majority() == 1;
  if (is_whole_quorum || std::ranges::any_of(cluster.controllers, is_in_reach)) return std::nullopt;
  return "it cannot reach the controllers";
}

bool waits_for_old_session(const BrokerStatus& broker) {
  return broker.session && broker.view && broker.view->epoch == kNoBrokerEpoch;
}

bool has_lost_registration(const Snapshot& cluster, const BrokerStatus& broker) {
  return cluster.is_kraft() && broker.is_broker && broker.serves() && !broker.registered &&
         !broker.fenced && has_working_controller(cluster);
}

bool remembers_other_leader(const Snapshot& cluster, const BrokerStatus& node) {
  if (node.process || !node.last_view || !node.last_view->quorum) return false;
  const QuorumView& last = *node.last_view->quorum;
  return cluster.controller != kNoBroker && last.epoch == cluster.controller_epoch &&
         last.leader != kNoBroker && last.leader != cluster.controller;
}

bool has_replayed_changes(const Snapshot& cluster, const BrokerStatus& node) {
  return node.quorum() != nullptr &&
         node.quorum()->high_watermark > cluster.metadata_log.last_change;
}

const char* quorum_role_name(const BrokerStatus& node, const QuorumView& view) {
  if (!node.is_voter) return "observer";
  return std::array{"unattached", "prospective", "candidate", "leader", "follower", "resigned"}.at(
      raw(view.role));
}

}  // namespace brokerlab::lab
