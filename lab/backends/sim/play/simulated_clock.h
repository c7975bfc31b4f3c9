// The simulator's clock. Time passes only while somebody waits.
#pragma once
#include "lab/cluster/lab_clock.h"

namespace brokerlab::sim {

class Simulation;

class SimulatedClock : public lab::LabClock {
 public:
  explicit SimulatedClock(Simulation& simulation) : simulation_(simulation) {}

  [[nodiscard]] Instant now() override;
  [[nodiscard]] std::int64_t unix_time_ms() override;
  [[nodiscard]] lab::TimeUnits units() override;

  [[nodiscard]] bool frozen() override;

  [[nodiscard]] double speed() override { return speed_; }

  void set_frozen(bool frozen) override;
  void set_speed(double speed) override;
  void step(lab::Context& context, Instant end, const std::function<bool()>& is_enough) override;

  [[nodiscard]] Duration client_time() override;
  [[nodiscard]] bool takes_real_time() override;
  void sleep(Duration span) override;
  void rest(const lab::Rest& rest) override;

 private:
  Simulation& simulation_;
  double speed_ = 1;
};

}  // namespace brokerlab::sim
