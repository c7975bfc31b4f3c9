#include "lab/backends/sim/play/simulation.h"

#include <algorithm>

#include "lab/cluster/registry_snapshot.h"

namespace brokerlab::sim {
namespace {

// About the time that a real command needs to start. Followers copy a record in less.
constexpr Milliseconds kCommandStart{2};

}  // namespace

const lab::Limits& simulator_limits() {
  using lab::Feature;
  static const lab::Limits limits{
      "--sim",
      {{Feature::kTextLogs, "a simulated broker writes no server.log. See `events --broker`"},
       {Feature::kOutsideClients, "a simulated broker has no port to which a program can connect"},
       {Feature::kZooKeeperPort, "a simulated registry has no port to which a program can connect"},
       {Feature::kFollowing, "it never ends"},
       {Feature::kLastingLab, "a simulated lab ends with the command that made it"}}};
  return limits;
}

void Simulation::require_lab() {
  if (!lifecycle_.exists()) throw lab::Refused("There is no cluster. Start one with: up");
}

void Simulation::before_command() {
  if (!lifecycle_.exists()) return;
  clock_.sleep(kCommandStart);
  tasks_.hurry();
}

bool Simulation::run_until(lab::Context* /*waiter*/, const std::function<bool()>& condition,
                           Duration limit) {
  return world.scheduler.run_until(condition, limit);
}

std::vector<lab::BrokerStatus> Simulation::look_at_nodes() {
  std::vector<lab::BrokerStatus> all;
  for (const BrokerId id : cluster.ids()) {
    const Cluster::Machine& machine = cluster.machine(id);
    lab::BrokerStatus& node =
        all.emplace_back(lab::BrokerStatus{.id = id,
                                           .endpoint = cluster.address_of(id).endpoint,
                                           .log_dir = log_dir(id),
                                           .settings = machine.settings,
                                           .view = cluster.view(id)});
    node.state = nodes_.present_state(node);
    if (node.settings.contains("broker.rack")) node.rack = node.settings.at("broker.rack");
    if (node.view) node.process.emplace();
    if (!node.view) node.last_view = machine.last_view;
    if (contains(cluster.voters(), id)) node.controller_endpoint = world.controller_ports.at(id);
  }
  return all;
}

lab::Snapshot Simulation::snapshot_with_registry() {
  const shm::Tree& registry = world.registry.tree();
  if (recorded_.version != registry.last_zxid()) recorded_ = lab::recorded_snapshot(registry);
  lab::Snapshot seen = recorded_;
  lab::add_brokers(seen, look_at_nodes());
  seen.znode_clients = metadata_.znode_clients().statuses();
  seen.faults = world.faults;
  lab::add_sessions(seen, registry, world.registry.sessions());
  return seen;
}

lab::Snapshot Simulation::snapshot() {
  metadata_.expire_sessions();
  clients_.flush_ledgers();  // The caller may read a ledger next.
  lab::Snapshot seen =
      cluster.mode() == ClusterMode::kKraft
          ? metadata_log_.snapshot(look_at_nodes(), lifecycle_.settings(), clock_.now())
          : snapshot_with_registry();
  seen.now = clock_.now();
  seen.frozen = clock_.frozen();
  seen.speed = clock_.speed();
  seen.faults = world.faults;
  return seen;
}

}  // namespace brokerlab::sim
