// Timers for a lab whose result must not depend on how busy the machine is, and how to tell that
// they were too short anyway.
#pragma once
#include <atomic>
#include <optional>
#include <string>
#include <thread>

#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// A timing profile in which every timer is multiplied by a factor.
struct StretchedTiming {
  std::string timing = "fast";
  std::int64_t stretch = 3;
  ClusterMode mode = ClusterMode::kZooKeeper;  // Each mode has some timers of its own.

  [[nodiscard]] LabSettings lab_settings() const;
};

[[nodiscard]] Parameter pace_parameter();  // --timing
[[nodiscard]] StretchedTiming chosen_pace(const Arguments& arguments);
// Makes the folder of `context` a lab with no brokers, whose `up` will keep this pace.
void prepare_lab(Context& context, const StretchedTiming& pace);

// From its construction on, it notices if the machine keeps this process waiting for a processor.
class StarvationGauge {
 public:
  StarvationGauge();

  // How the lab was starved, or nothing if it was not.
  [[nodiscard]] std::optional<std::string> starvation(Context& context) const;

 private:
  std::atomic<Duration> longest_stall_{};
  std::jthread thread_;
};

}  // namespace brokerlab::lab
