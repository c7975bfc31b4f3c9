// The search for a way to lose an acknowledged write under a student's settings. It uses only what
// can be done to real processes, and keeps a story only if it does not depend on luck.
#pragma once
#include "lab/search/seeded/faults.h"
#include "lab/search/seeded/simulated_run.h"

namespace brokerlab::sim {

struct LossGoal {
  Lines opening;      // It starts the cluster and creates the topic `t`.
  std::string write;  // The line that writes one record.
  std::vector<FaultFamily> families;
  ClusterMode mode = ClusterMode::kZooKeeper;
};

class LossSearch {
 public:
  LossSearch(lab::Context& context, LossGoal goal);

  // Plays one random story. True if it loses a write.
  bool play(SimulatedRun& run, std::uint64_t seed);
  // Shrinks the last story, and keeps it if it is the shortest that loses a write reliably.
  void consider_last();

  [[nodiscard]] const Lines& shortest() const { return shortest_; }  // A whole script, or nothing.
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] bool has_enough() const;

 private:
  [[nodiscard]] bool holds_up(const Lines& story, int worlds);
  [[nodiscard]] bool loses_in(const Lines& story, int world);

  lab::Context& context_;
  LossGoal goal_;
  WeightedFaults kinds_;
  Lines last_;
  Lines shortest_;
  std::string cause_;
  std::string last_cause_;
  int kept_ = 0;
};

}  // namespace brokerlab::sim
