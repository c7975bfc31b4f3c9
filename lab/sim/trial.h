// One run of the search for bugs. The seed chooses the cluster, its settings and a row of faults
// under load. Kafka's promises are checked after each fault, and once all is repaired the cluster
// must become whole again.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/event.h"
#include "brokerd/config/properties.h"

namespace brokerlab::sim {

struct TrialPlan {
  std::uint64_t seed = 0;
  int acts = 30;
  Properties settings;  // These win over the seed's.
};

struct TrialReport {
  std::optional<std::string> violation;
  std::vector<JournalEntry> journal;
  std::int64_t acknowledged = 0;  // Records written with acks=all.
};

[[nodiscard]] TrialReport run_trial(const TrialPlan& plan);

}  // namespace brokerlab::sim
