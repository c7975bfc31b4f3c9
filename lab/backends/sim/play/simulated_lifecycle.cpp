#include "lab/backends/sim/play/simulated_lifecycle.h"

#include <fmt/core.h>

#include "lab/backends/sim/play/simulation.h"

namespace brokerlab::sim {

std::string SimulatedLifecycle::incarnation() {
  return exists() ? fmt::format("{} {}", simulation_.folder(), times_stored_) : "";
}

void SimulatedLifecycle::prepare_for_up(lab::Context& /*context*/) {
  if (is_purged_) throw lab::BadUsage("With --sim a script has one cluster, and that was purged.");
}

Uuid SimulatedLifecycle::new_cluster_id() { return simulation_.world.dice.uuid(); }

void SimulatedLifecycle::store_settings(lab::Context& /*context*/, const lab::LabSettings& settings,
                                        std::optional<bool> /*serves_other_users*/) {
  settings_ = settings;
  units_ = settings.units();
  ++times_stored_;
  simulation_.cluster.form_quorum(settings.controllers, settings.combined, settings.cluster_id);
}

void SimulatedLifecycle::clear_leftovers(EventId cause) {
  simulation_.metadata().znode_clients().forget_all();
  simulation_.world.registry.close_all_sessions(cause);
  (void)simulation_.nodes().change_faults([](shm::FaultTable& table) { table = {}; });
  simulation_.clock().set_frozen(false);
  simulation_.clock().set_speed(1);
}

void SimulatedLifecycle::shut_down(lab::Context& /*context*/, Event event) {
  Cluster& cluster = simulation_.cluster;
  const EventId cause = simulation_.logs().record(std::move(event));
  simulation_.clients().drop_loads();
  simulation_.tasks().stop_all();
  for (const BrokerId id : cluster.ids()) cluster.stop_unannounced(id, cause);
  for (const BrokerId id : cluster.ids()) cluster.kill(id);
  clear_leftovers(cause);
}

void SimulatedLifecycle::purge(lab::Context& /*context*/) {
  is_purged_ = true;
  simulation_.clients().drop_loads();
  simulation_.tasks().stop_all();
  for (const BrokerId id : simulation_.cluster.ids()) simulation_.cluster.kill(id);
}

}  // namespace brokerlab::sim
