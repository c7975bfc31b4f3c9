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

lab::Snapshot Simulation::snapshot() {
  const shm::Tree& registry = metadata_.registry();
  if (recorded_.version != registry.last_zxid()) recorded_ = lab::recorded_snapshot(registry);
  clients_.flush_ledgers();  // The caller may read a ledger next.
  lab::Snapshot seen = recorded_;
  seen.now = clock_.now();
  seen.frozen = clock_.frozen();
  seen.speed = clock_.speed();
  seen.faults = world.faults;
  seen.brokers.clear();
  const std::vector<shm::SessionStatus> sessions = world.registry.sessions();
  for (const BrokerId id : cluster.ids()) {
    const Properties& own = cluster.machine(id).settings;
    lab::BrokerStatus& broker =
        seen.brokers.emplace_back(lab::BrokerStatus{.id = id,
                                                    .endpoint = cluster.address_of(id).endpoint,
                                                    .log_dir = log_dir(id),
                                                    .settings = own,
                                                    .registered = recorded_.find(id) != nullptr,
                                                    .view = cluster.view(id)});
    broker.state = nodes_.present_state(broker);
    if (own.contains("broker.rack")) broker.rack = own.at("broker.rack");
    if (broker.view) broker.process.emplace();
    // The oldest session is the one that holds its node.
    const auto session = std::ranges::find(sessions, actor_name(id), &shm::SessionStatus::owner);
    if (session != sessions.end()) broker.session = *session;
  }
  return seen;
}

}  // namespace brokerlab::sim
