// The search for a way to lose an acknowledged write under a student's settings. It uses only what
// can be done to real processes, and keeps a story only if it does not hang on luck.
#pragma once
#include "lab/sim/search/faults.h"
#include "lab/sim/search/rehearsal.h"

namespace brokerlab::sim {

struct Quarry {
  Lines opening;      // It starts the cluster and creates the topic `t`.
  std::string write;  // The line that writes one record.
  std::vector<Family> families;
};

class Hunt {
 public:
  Hunt(lab::Context& context, Quarry quarry);

  // Plays one random story. True if it loses a write.
  bool play(Rehearsal& rehearsal, std::uint64_t seed);
  // Shrinks the last story, and keeps it if it is the shortest that holds up.
  void consider_last();

  [[nodiscard]] const Lines& shortest() const { return shortest_; }  // A whole script, or nothing.
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] bool has_enough() const;

 private:
  [[nodiscard]] bool holds_up(const Lines& story, int worlds);
  [[nodiscard]] bool loses_in(const Lines& story, int world);

  lab::Context& context_;
  Quarry quarry_;
  std::vector<FaultKind> kinds_;
  Lines last_;
  Lines shortest_;
  std::string cause_;
  std::string last_cause_;
  int kept_ = 0;
};

}  // namespace brokerlab::sim
