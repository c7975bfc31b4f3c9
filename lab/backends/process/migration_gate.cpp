#include "lab/backends/process/migration_gate.h"

#include <chrono>

namespace brokerlab::lab {
namespace {

// A hand-over takes microseconds. This limit is for a version of librdkafka whose log messages
// differ.
constexpr std::chrono::seconds kHandOverMax{1};

}  // namespace

void MigrationGate::read_debug_line(std::string_view facility, std::string_view line) {
  const auto says = [&](std::string_view words) { return line.find(words) != line.npos; };
  if (facility == "BRKMIGR" && says("sending PARTITION_LEAVE")) {
    const std::scoped_lock lock(mutex_);
    ++under_way_;
  } else if (facility == "TOPBRK" && (says("leaving broker") || says("ignoring PARTITION_LEAVE"))) {
    const std::scoped_lock lock(mutex_);
    if (under_way_ > 0 && --under_way_ == 0) handed_over_.notify_all();
  } else if (facility == "METADATA" && says("Received metadata")) {
    std::unique_lock lock(mutex_);
    handed_over_.wait_for(lock, kHandOverMax, [this] { return under_way_ == 0; });
    under_way_ = 0;
  }
}

}  // namespace brokerlab::lab
