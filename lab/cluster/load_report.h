// What a running load says of itself, so that showing it does not mean reading its whole ledger.
#pragma once
#include <cstdint>
#include <string>

#include "lab/command/console.h"

namespace brokerlab::lab {

struct LoadReport {
  std::string topic;
  std::int64_t rate = 0;
  std::int64_t acks = -1;
  std::int64_t sent = 0;
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  std::int64_t read = 0;
  std::int64_t wait_us = 0;       // The longest that a write has waited since the last report.
  std::int64_t reached_size = 0;  // Its --max-size, if that is what has ended it.
  bool operator==(const LoadReport&) const = default;
};

[[nodiscard]] Output show_load(const LoadReport& load);  // One line.
[[nodiscard]] std::string describe_size_limit(const LoadReport& load);

}  // namespace brokerlab::lab
