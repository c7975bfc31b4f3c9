#include "lab/cluster/pending.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/registry_snapshot.h"

namespace brokerlab::lab {
namespace {

struct Change {
  std::string what;
  bool prompt = true;  // True if it does not wait for a session's end, the lag limit or a throttle.
};
using Pending = std::optional<Change>;

bool can_call(const Snapshot& cluster, BrokerId from, BrokerId to) {
  const auto runs = [&](BrokerId id) {
    const BrokerStatus* const broker = cluster.find(id);
    return broker != nullptr && broker->state == ProcessState::kRunning && broker->view;
  };
  return runs(from) && runs(to) && cluster.faults.find_cut(raw(from), raw(to)) == nullptr;
}

// A follower keeps up over a delay of up to a twentieth of a session, so such a delay does not
// count.
bool slowed(const Snapshot& cluster, BrokerId broker) {
  const shm::Fault* const link = cluster.faults.find(shm::Fault::Kind::kSlow, raw(broker));
  const auto& session = cluster.broker(broker).session;
  const bool is_only_far = link != nullptr && link->bytes_per_second == 0 && session &&
                           Duration{link->delay_ns} <= session->timeout / 20;
  const auto is_long_delay = [&](const shm::Fault& fault) {
    return fault.kind == shm::Fault::Kind::kDelay &&
           (fault.subject == raw(broker) || fault.target == raw(broker)) &&
           (!session || Duration{fault.delay_ns} > session->timeout / 20);
  };
  return (link != nullptr && !is_only_far) ||
         std::ranges::any_of(cluster.faults.faults, is_long_delay) ||
         cluster.faults.find(shm::Fault::Kind::kDiskSlow, raw(broker)) != nullptr;
}

Pending pending_membership(const Snapshot& cluster) {
  for (const BrokerStatus& broker : cluster.brokers) {
    if (!cluster.beats(broker)) {
      if (broker.session)
        return Change{fmt::format("broker {}'s session to end", broker.id), false};
    } else if (broker.has_lost_znode) {
      continue;  // It registers again only in a new session.
    } else if (!broker.registered || !broker.view) {
      return Change{fmt::format("broker {} to register", broker.id)};
    } else if (broker.view->state != BrokerState::kRunning) {
      return Change{fmt::format("broker {} to finish starting or stopping", broker.id)};
    }
  }
  return std::nullopt;
}

// The session of a user's program may be long, and ends with no effect on the brokers.
Pending pending_znode_clients(const Snapshot& cluster) {
  for (const auto& [session, is_renewed, first_nodes, node_count] : cluster.client_sessions) {
    if (!is_renewed && session.owner.starts_with(kZnodeClientPrefix))
      return Change{fmt::format("the session of {} to end", session.owner), false};
  }
  for (const ZnodeClientStatus& client : cluster.znode_clients) {
    if (is_about_to_act(cluster, client))
      return Change{fmt::format("client {} to hear from the registry", client.plan.name)};
  }
  return std::nullopt;
}

Pending pending_control(const Snapshot& cluster) {
  const BrokerList live = cluster.live();
  const BrokerStatus* const controller = cluster.find(cluster.controller);
  if (controller == nullptr || !controller->view || !controller->view->is_controller) {
    return Change{"a controller to be elected"};
  }
  if (controller->view->controller_busy) return Change{"the controller to finish its work"};
  for (const BrokerId id : live) {
    if (!can_call(cluster, controller->id, id)) continue;
    const BrokerView& view = *cluster.broker(id).view;
    if (contains(controller->view->undelivered, id) ||
        !std::ranges::is_permutation(view.live_brokers, live)) {
      return Change{fmt::format("broker {} to hear from the controller", id)};
    }
  }
  return std::nullopt;
}

// The changes of KRaft mode while no controller can do its work.
Pending pending_quorum_election(const Snapshot& cluster) {
  if (can_elect_controller(cluster)) return Change{"a controller to be elected", false};
  for (const BrokerStatus& voter : cluster.controllers) {
    if (voter.state == ProcessState::kRunning && voter.view && voter.view->is_controller)
      return Change{fmt::format("controller {} to resign", voter.id), false};
  }
  return std::nullopt;
}

// A stopped broker that is fenced may still have a session, but the end of that changes nothing.
Pending pending_fencing(const Snapshot& cluster) {
  for (const BrokerStatus& broker : cluster.brokers) {
    if (has_lost_registration(cluster, broker)) continue;
    if (!cluster.beats(broker)) {
      if (broker.registered)
        return Change{fmt::format("broker {}'s session to end", broker.id), false};
    } else if (slowed(cluster, broker.id) || slowed(cluster, cluster.controller)) {
      continue;  // Whether its requests are answered in time depends on the load.
    } else if (waits_for_old_session(broker)) {
      return Change{fmt::format("broker {}'s old session to end", broker.id), false};
    } else if (!broker.registered || !broker.view || broker.view->state != BrokerState::kRunning) {
      const bool is_stopping = broker.view && broker.view->state > BrokerState::kRunning;
      return Change{fmt::format("broker {} to {}", broker.id, is_stopping ? "stop" : "be unfenced"),
                    !cluster.frozen};
    }
  }
  return std::nullopt;
}

Pending pending_replay(const Snapshot& cluster) {
  if (cluster.broker(cluster.controller).view->controller_busy)
    return Change{"the quorum to commit the controller's records"};
  for (const BrokerStatus* const node : cluster.nodes()) {
    if (node->state != ProcessState::kRunning || node->id == cluster.controller) continue;
    if (node->view && node->view->is_controller)
      return Change{fmt::format("controller {} to resign", node->id), false};
    if (!cluster.reaches_controller(node->id, cluster.controller)) continue;
    // A broker takes no records from an epoch below its own, which only lost disks can bring about.
    if (has_lost_registration(cluster, *node) && node->quorum()->epoch > cluster.controller_epoch)
      continue;
    if (!has_replayed_changes(cluster, *node) || node->quorum()->leader != cluster.controller) {
      if (slowed(cluster, node->id) || slowed(cluster, cluster.controller)) continue;
      return Change{fmt::format("{} to replay the metadata log", cluster.name(node->id)),
                    !cluster.frozen};
    }
  }
  return std::nullopt;
}

// The ISR change that the leader will eventually ask for about one follower.
Pending pending_isr_change(const Snapshot& cluster, const PartitionStatus& partition,
                           const ReplicaView& leader, BrokerId id) {
  const BrokerStatus* const follower = cluster.find(id);
  const ReplicaView* const replica = follower ? follower->replica(partition.partition) : nullptr;
  if (replica == nullptr || !follower->registered) return std::nullopt;
  // Whether a slowed follower keeps up depends on the load.
  if (slowed(cluster, id) || slowed(cluster, partition.leader())) return std::nullopt;
  const bool fetches = can_call(cluster, id, partition.leader()) &&
                       replica->role == Role::kFollower &&
                       replica->leader_epoch == leader.leader_epoch;
  const bool in_sync = contains(partition.state->isr, id);
  const std::string name = printable(to_string(partition.partition));
  // A leader that the controller cannot reach may not have heard that the follower is back.
  const bool is_known = contains(cluster.broker(partition.leader()).view->live_brokers, id);
  if (fetches && is_known && !in_sync)
    return Change{fmt::format("broker {} to join the ISR of {}", id, name),
                  !partition.assignment.is_moving()};
  if (!fetches && in_sync && replica->log_end < leader.log_end) {
    return Change{fmt::format("broker {} to fall out of the ISR of {}", id, name), false};
  }
  return std::nullopt;
}

Pending pending_election(const Snapshot& cluster, const PartitionStatus& partition) {
  // A move can leave a partition without a leader, and the controller holds no election for that.
  if (partition.assignment.is_moving()) return std::nullopt;
  const auto may_lead = [&](BrokerId id) {
    return cluster.find(id) && cluster.find(id)->registered &&
           (!partition.state || contains(partition.state->isr, id));
  };
  if (partition.leader() == kNoBroker &&
      std::ranges::none_of(partition.assignment.replicas, may_lead)) {
    return std::nullopt;
  }
  return Change{"an election for " + printable(to_string(partition.partition))};
}

bool can_ask_controller(const Snapshot& cluster, const BrokerStatus& broker) {
  if (cluster.is_kraft()) return cluster.beats(broker);
  return broker.view->controller == cluster.controller &&
         can_call(cluster, broker.id, cluster.controller);
}

Pending pending_for_partition(const Snapshot& cluster, const PartitionStatus& partition) {
  // KRaft's controller elects in the same batch of records that fences or unfences a broker.
  if (cluster.offline(partition))
    return cluster.is_kraft() ? std::nullopt : pending_election(cluster, partition);
  const ReplicaView* const leader = cluster.broker(partition.leader()).replica(partition.partition);
  // An ISR changes only when a leader that knows that it leads can ask the controller.
  if (leader == nullptr || leader->role != Role::kLeader ||
      leader->leader_epoch != partition.state->leader_epoch ||
      !can_ask_controller(cluster, cluster.broker(partition.leader()))) {
    return std::nullopt;
  }
  for (const BrokerId id : without(partition.assignment.replicas, partition.leader())) {
    if (Pending change = pending_isr_change(cluster, partition, *leader, id)) return change;
  }
  return std::nullopt;
}

Pending first_pending(const Snapshot& cluster) {
  if (cluster.unconcealed) {
    return first_pending(*cluster.unconcealed) ? Pending(Change{"changes to end"}) : std::nullopt;
  }
  if (cluster.is_kraft()) {
    if (!has_working_controller(cluster)) return pending_quorum_election(cluster);
    if (Pending change = pending_replay(cluster)) return change;
    if (Pending change = pending_fencing(cluster)) return change;
  } else {
    if (cluster.faults.outage) return std::nullopt;  // Nothing can be decided, and no session ends.
    if (Pending change = pending_membership(cluster)) return change;
    if (Pending change = pending_znode_clients(cluster)) return change;
    // What the brokers will make of such a znode is not known.
    if (cluster.live().empty() || !cluster.unreadable_znodes.empty()) return std::nullopt;
    if (Pending change = pending_control(cluster)) return change;
  }
  for (const auto& [name, topic] : cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      if (Pending change = pending_for_partition(cluster, partition)) return change;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> pending_change(const Snapshot& cluster) {
  const Pending change = first_pending(cluster);
  return change ? std::optional(change->what) : std::nullopt;
}

void await_prompt_changes(Context& context) {
  // A change that is on its way from one broker to another is visible in neither broker, so we look
  // twice.
  int quiet_looks = 0;
  const Wait wait{"the cluster to react", 2 * context.units().session, false, Milliseconds(10)};
  (void)context.wait_until(wait, [&] {
    const Pending change = first_pending(context.snapshot());
    quiet_looks = change && change->prompt ? 0 : quiet_looks + 1;
    return quiet_looks == 2;
  });
}

std::string session_countdown(const Snapshot& cluster) {
  const BrokerStatus* first = nullptr;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (!broker.session || broker.fenced || cluster.beats(broker)) continue;
    if (first == nullptr || broker.session->left < first->session->left) first = &broker;
  }
  if (first == nullptr || cluster.sessions_stand_still()) return "";
  return fmt::format("Broker {} is silent: its session ends in {:.1f} s", first->id,
                     in_seconds(first->session->left));
}

}  // namespace brokerlab::lab
