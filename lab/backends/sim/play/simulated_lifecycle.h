// The life of a simulated lab. It cannot be made again once it has been purged.
#pragma once
#include "lab/cluster/lifecycle.h"

namespace brokerlab::sim {

class Simulation;

class SimulatedLifecycle : public lab::Lifecycle {
 public:
  explicit SimulatedLifecycle(Simulation& simulation) : simulation_(simulation) {}

  [[nodiscard]] bool exists() override { return times_stored_ > 0 && !is_purged_; }
  [[nodiscard]] const lab::LabSettings& settings() override { return settings_; }
  [[nodiscard]] const lab::TimeUnits& units() const { return units_; }
  [[nodiscard]] std::string incarnation() override;
  [[nodiscard]] bool is_open() override { return exists(); }

  void prepare_for_up(lab::Context& context) override;
  [[nodiscard]] Uuid new_cluster_id() override;
  void store_settings(lab::Context& context, const lab::LabSettings& settings,
                      std::optional<bool> serves_other_users) override;
  void clear_leftovers(EventId cause) override;

  [[nodiscard]] Contents contents() override {
    return exists() ? Contents::kLab : Contents::kNothing;
  }
  void shut_down(lab::Context& context, Event event) override;
  void purge(lab::Context& context) override;

 private:
  Simulation& simulation_;
  lab::LabSettings settings_;
  lab::TimeUnits units_ = settings_.units();
  int times_stored_ = 0;
  bool is_purged_ = false;
};

}  // namespace brokerlab::sim
