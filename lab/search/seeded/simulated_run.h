// One run of a story in the simulator, with nobody watching. It uses the same code as `ctl run
// --sim`, so the script that it has played gives the same journal there.
#pragma once
#include "lab/backends/sim/play/simulation.h"
#include "lab/script/player.h"

namespace brokerlab::sim {

using Lines = std::vector<std::string>;

class SimulatedRun {
 public:
  // Its files take the place of the last run's, inside the folder of `outer`.
  SimulatedRun(lab::Context& outer, std::uint64_t seed);

  // Returns false if the cluster refuses. After a violation, this and `demand` do nothing.
  bool attempt(const std::string& line);
  // A refusal is a violation here: the cluster has not recovered.
  void demand(const std::string& line);
  // For the end of a story. It is a violation if the checker has had nothing to check.
  void require_something_checked();

  [[nodiscard]] const std::optional<Violation>& violation() const { return violation_; }
  [[nodiscard]] const std::string& refusal() const { return refusal_; }  // The latest refusal.
  [[nodiscard]] const Lines& played() const {
    return played_;
  }  // With `fails` before each that was refused.
  [[nodiscard]] Simulation& simulation() { return *simulation_; }
  [[nodiscard]] lab::Context& context() { return player_.context(); }
  void save_recording(const std::string& path);

 private:
  lab::SilentView view_;
  std::shared_ptr<Simulation> simulation_;
  lab::Context context_;
  lab::Player player_;
  Lines played_;
  std::string refusal_;
  std::optional<Violation> violation_;
};

}  // namespace brokerlab::sim
