// How often the trials reached each rare path. A path at zero is one that no invariant has tested.
#pragma once
#include <map>

#include "lab/backends/sim/play/simulation.h"

namespace brokerlab::sim {

class Coverage {
 public:
  explicit Coverage(const std::vector<ClusterMode>& modes);

  void add(Simulation& finished);

  // How many trials reached each path. A path is a kind of event, sometimes with a fact after a
  // colon.
  [[nodiscard]] const std::map<std::string, std::int64_t>& paths() const { return paths_; }
  [[nodiscard]] const std::map<LossCause, std::int64_t>& losses() const { return losses_; }
  [[nodiscard]] Duration simulated() const { return simulated_; }
  // A digest of the journals without their sentences, so that it changes only when behaviour does.
  [[nodiscard]] std::string digest() const;

 private:
  std::map<std::string, std::int64_t> paths_;
  std::map<LossCause, std::int64_t> losses_;
  Duration simulated_{};
  std::uint64_t digest_ = 0;
};

}  // namespace brokerlab::sim
