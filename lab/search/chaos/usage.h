// How much memory and how many descriptors the brokers' processes use during a run.
#pragma once
#include <cstdint>
#include <map>
#include <vector>

#include "lab/cluster/snapshot.h"
#include "lab/command/console.h"

namespace brokerlab::lab {

struct UsageSample {
  std::int64_t faults = 0;  // How many faults had been injected by then.
  std::int32_t pid = 0;
  std::int64_t resident_bytes = 0;
  std::int64_t private_bytes = 0;  // Without the program and the lab's shared memory.
  std::int64_t descriptors = 0;
};

using UsageHistory = std::map<BrokerId, std::vector<UsageSample>>;

void sample_usage(const Snapshot& cluster, std::int64_t faults, UsageHistory& history);

// A restart would hide a leak, so the text shows each broker's longest-lived process together with
// its peak. The JSON has every sample.
[[nodiscard]] Output show_usage(const UsageHistory& history);

}  // namespace brokerlab::lab
