#include "lab/backends/sim/play/simulated_nodes.h"

#include "lab/backends/sim/play/simulation.h"

namespace brokerlab::sim {
namespace {

class SimulatedStarter : public lab::BrokerStarter {
 public:
  explicit SimulatedStarter(SimulatedNodes& nodes) : nodes_(nodes) {}

  void start(const lab::BrokerPlan& plan, Event event) override {
    nodes_.start(plan, std::move(event));
  }
  Progress progress(const lab::BrokerStatus& broker) override {
    return broker.state == lab::ProcessState::kStopped ? Progress::kExited : Progress::kStarted;
  }

 private:
  SimulatedNodes& nodes_;
};

}  // namespace

BrokerList SimulatedNodes::configured() { return simulation_.cluster.ids(); }

std::unique_ptr<lab::BrokerStarter> SimulatedNodes::starter(lab::Context& /*context*/) {
  return std::make_unique<SimulatedStarter>(*this);
}

void SimulatedNodes::start(const lab::BrokerPlan& plan, Event event) {
  Cluster& cluster = simulation_.cluster;
  const EventId cause = simulation_.logs().record(std::move(event));
  if (!contains(cluster.ids(), plan.id))
    cluster.add(plan.id, simulation_.lifecycle().settings().broker_settings());
  Cluster::Machine& machine = cluster.machine(plan.id);
  for (const std::string& key : plan.removed_keys) machine.settings.erase(key);
  for (const auto& [key, value] : plan.changes) machine.settings[key] = value;
  for (const auto& [key, value] : simulation_.lifecycle().settings().identity_of(plan.id))
    machine.settings[key] = value;
  // Later, a wiped controller would take the cluster for a new one.
  if (machine.starts > 0) machine.settings.erase("lab.quorum.first.leader");
  if (plan.port) machine.port = *plan.port == lab::kAnyNewPort ? machine.port + 1 : *plan.port;
  cluster.start(plan.id, cause);
  if (const auto crash = crashes_at_start_.extract(plan.id)) crash_after(plan.id, crash.mapped());
}

std::int64_t SimulatedNodes::start_count(BrokerId broker) {
  return simulation_.cluster.machine(broker).starts;
}

std::optional<std::string> SimulatedNodes::fatal_message(BrokerId broker) {
  // Somebody may have written its registration by hand.
  if (!contains(simulation_.cluster.ids(), broker)) return std::nullopt;
  const std::string& failure = simulation_.cluster.machine(broker).failure;
  return failure.empty() ? std::nullopt : std::optional(failure);
}

void SimulatedNodes::signal(const lab::BrokerStatus& broker, lab::Signal signal, EventId cause) {
  Host* const host = simulation_.cluster.host(broker.id);
  if (host == nullptr) return;
  switch (signal) {
    case lab::Signal::kShutDown:
      return simulation_.cluster.stop(broker.id, cause);
    case lab::Signal::kPause:
      return host->pause();
    case lab::Signal::kResume:
      return host->resume();
  }
}

lab::ProcessState SimulatedNodes::present_state(const lab::BrokerStatus& broker) {
  const Host* const host = simulation_.cluster.host(broker.id);
  if (host == nullptr) return lab::ProcessState::kStopped;
  return host->loop.is_paused() ? lab::ProcessState::kPaused : lab::ProcessState::kRunning;
}

// No time passes between two kills. The registry blames the latest event for each silence.
void SimulatedNodes::kill(const lab::Snapshot& /*cluster*/, const BrokerList& brokers,
                          const std::function<void(BrokerId)>& announce) {
  for (const BrokerId id : brokers) {
    announce(id);
    if (simulation_.cluster.host(id) != nullptr) simulation_.cluster.kill(id);
  }
}

bool SimulatedNodes::change_faults(const std::function<void(shm::FaultTable&)>& change) {
  World& world = simulation_.world;
  world.change_faults(change);
  for (const BrokerId id : simulation_.cluster.ids()) {
    Host* const host = simulation_.cluster.host(id);
    if (host != nullptr && world.faults.find(shm::Fault::Kind::kDiskSlow, raw(id)) == nullptr)
      host->loop.end_stall();
  }
  return true;
}

void SimulatedNodes::crash_after(BrokerId broker, std::optional<std::int64_t> steps) {
  crashes_at_start_.erase(broker);
  if (Host* const host = simulation_.cluster.host(broker)) return host->loop.crash_after(steps);
  if (steps) crashes_at_start_[broker] = *steps;
}

void SimulatedNodes::wipe(BrokerId broker) {
  simulation_.checker.before_disk_loss(broker);
  Drive blank;
  simulation_.cluster.machine(broker).drive.swap_contents(blank);
}

void SimulatedNodes::swap(BrokerId one, BrokerId other) {
  simulation_.checker.before_disk_loss(one);
  simulation_.checker.before_disk_loss(other);
  simulation_.cluster.machine(one).drive.swap_contents(simulation_.cluster.machine(other).drive);
}

std::int64_t SimulatedNodes::lose_unsynced_data(const lab::BrokerStatus& broker) {
  simulation_.checker.before_disk_loss(broker.id);
  return simulation_.cluster.machine(broker.id).drive.lose_power(
      tears_writes ? &simulation_.world.dice : nullptr);
}

}  // namespace brokerlab::sim
