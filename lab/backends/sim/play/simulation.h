// The simulator as a back end: a simulated cluster whose invariants are checked throughout. Time
// passes only inside a command, so a script and a seed decide all that happens.
#pragma once
#include "lab/backends/sim/checks/invariant_checker.h"
#include "lab/backends/sim/play/simulated_clients.h"
#include "lab/backends/sim/play/simulated_clock.h"
#include "lab/backends/sim/play/simulated_lifecycle.h"
#include "lab/backends/sim/play/simulated_logs.h"
#include "lab/backends/sim/play/simulated_metadata.h"
#include "lab/backends/sim/play/simulated_nodes.h"
#include "lab/backends/sim/play/simulated_tasks.h"

namespace brokerlab::sim {

[[nodiscard]] const lab::Limits& simulator_limits();

class Simulation : public lab::Backend, public std::enable_shared_from_this<Simulation> {
 public:
  // The clients' ledgers, and logs that are exported, go into `folder`.
  Simulation(std::uint64_t seed, std::string folder) : world(seed), folder_(std::move(folder)) {}

  [[nodiscard]] const std::string& folder() const override { return folder_; }
  [[nodiscard]] const lab::Limits& limits() const override { return simulator_limits(); }

  [[nodiscard]] SimulatedLifecycle& lifecycle() override { return lifecycle_; }
  [[nodiscard]] SimulatedNodes& nodes() override { return nodes_; }
  [[nodiscard]] SimulatedClients& clients() override { return clients_; }
  [[nodiscard]] SimulatedLogs& logs() override { return logs_; }
  [[nodiscard]] SimulatedMetadata& metadata() override { return metadata_; }
  [[nodiscard]] SimulatedClock& clock() override { return clock_; }
  [[nodiscard]] SimulatedTasks& tasks() override { return tasks_; }
  [[nodiscard]] lab::Snapshot snapshot() override;

  void before_command() override;
  [[nodiscard]] std::shared_ptr<lab::Backend> open_again() override { return shared_from_this(); }

  // A simulation that somebody watches overrides these four, to keep pace with real time.
  [[nodiscard]] virtual bool is_watched() const { return false; }
  // Lets time pass until `condition` holds. False if `limit` has passed first. `waiter` is the
  // command that waits, unless it tells the user of its wait by itself.
  virtual bool run_until(lab::Context* waiter, const std::function<bool()>& condition,
                         Duration limit);
  virtual void catch_up() {}  // Simulates the real time that passed while nobody was waiting.
  virtual void after_hop(Duration /*span*/) {}  // A `step` has moved the clock by that much.

  void require_lab();  // Throws Refused if there is no lab.
  [[nodiscard]] std::string log_dir(BrokerId broker) const {
    return folder_ + '/' + actor_name(broker);
  }

  World world;
  Cluster cluster{world};
  InvariantChecker checker{cluster};

 private:
  [[nodiscard]] std::vector<lab::BrokerStatus> look_at_nodes();
  [[nodiscard]] lab::Snapshot snapshot_with_registry();

  std::string folder_;
  lab::Snapshot recorded_;  // It is kept until the metadata's version changes.
  SimulatedLifecycle lifecycle_{*this};
  SimulatedNodes nodes_{*this};
  SimulatedClients clients_{*this};
  SimulatedLogs logs_{*this};
  SimulatedMetadata metadata_{*this};
  lab::MetadataLog metadata_log_{
      [this](const lab::BrokerStatus& node) { return metadata_.log_files(node); }};
  SimulatedClock clock_{*this};
  SimulatedTasks tasks_{*this};
};

}  // namespace brokerlab::sim
