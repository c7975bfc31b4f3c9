// A simulated cluster under the checker's eye, as a back end for ctl's commands. Time passes only
// inside a command, so a script and a seed decide all that happens.
#pragma once
#include "lab/backends/sim/checks/checker.h"
#include "lab/cluster/stand_in.h"

namespace brokerlab::sim {

class Load;

class Simulation : public lab::StandIn {
 public:
  // The clients' ledgers, and logs that are exported, go into `folder`.
  Simulation(std::uint64_t seed, std::string folder, lab::LabSettings settings = {});
  ~Simulation() override;

  [[nodiscard]] lab::Snapshot snapshot() override;
  [[nodiscard]] lab::Timeline timeline() override { return world.journal.entries(); }
  [[nodiscard]] lab::TimeUnits units() override { return units_; }
  [[nodiscard]] Instant now() override { return world.scheduler.now(); }
  void rest(Duration span) override { world.scheduler.run_for(span); }
  [[nodiscard]] std::optional<lab::Output> run(lab::Context& context, const lab::Command& command,
                                               const lab::Arguments& arguments) override;
  [[nodiscard]] std::optional<lab::Answer> answer(const lab::FactDefinition& fact,
                                                  const lab::Subject& subject) override;

  [[nodiscard]] const lab::LabSettings& settings() override { return settings_; }
  [[nodiscard]] const shm::Tree& tree() override { return world.registry.tree(); }
  [[nodiscard]] std::vector<lab::LoadReport> loads() override;
  [[nodiscard]] std::optional<std::string> fatal_message(BrokerId broker) override;
  [[nodiscard]] std::vector<TapNote> tap_notes() override { return world.tap_notes; }
  void export_logs() override;

  void launch(const lab::BrokerPlan& plan, EventId cause) override;
  void signal(BrokerId broker, int number, EventId cause) override;
  [[nodiscard]] lab::ProcessState state_of(BrokerId broker) override;
  void wipe(BrokerId broker) override;
  void swap(BrokerId one, BrokerId other) override;
  std::int64_t lose_unsynced_data(BrokerId broker) override;

  EventId record(Event event) override { return world.journal.record("ctl", std::move(event)); }
  void change_faults(const std::function<void(shm::FaultTable&)>& change) override;
  void await_news(Duration least, Duration most) override;
  void set_chore(const std::string& name, std::function<bool()> chore) override;
  void watch_registry(std::function<void()> after_each_change) override;
  [[nodiscard]] Reply exchange(BrokerId broker, const wire::Frame& request,
                               const lab::CallOptions& patience) override;
  [[nodiscard]] lab::Production produce(lab::LedgerWriter& ledger,
                                        const lab::ClientOptions& options,
                                        std::vector<lab::NewRecord> records,
                                        Duration timeout) override;

  // Its next process, if it is down. Nothing defuses it.
  void crash_after(BrokerId broker, std::optional<std::int64_t> steps);

  World world;
  Cluster cluster{world};
  Checker checker{cluster};
  std::map<std::string, std::unique_ptr<Load>> running_loads;  // By topic.
  bool tears_writes = false;                                   // In a power cut.

 private:
  lab::Output bring_up(lab::Context& context, const lab::Arguments& arguments);
  lab::Output bring_down(lab::Context& context, const lab::Arguments& arguments);
  [[nodiscard]] std::string log_dir(BrokerId broker) const {
    return folder_ + '/' + actor_name(broker);
  }
  void do_chores();

  std::string folder_;
  lab::LabSettings settings_;
  lab::TimeUnits units_ = settings_.units();
  bool is_purged_ = false;
  lab::Snapshot recorded_;  // As of its last_zxid.
  std::map<BrokerId, std::int64_t> crashes_at_start_;
  std::map<std::string, std::function<bool()>> chores_;
  std::map<std::string, std::string> exported_;  // By path.
};

}  // namespace brokerlab::sim
