// Broker logic knows only lab time, and is always told what time it is.
#pragma once
#include <chrono>

#include "shm/lab_time.h"

namespace brokerlab {

using shm::Duration;
using shm::Instant;
using Milliseconds = std::chrono::milliseconds;

[[nodiscard]] inline double in_seconds(Duration span) {
  return std::chrono::duration<double>(span).count();
}

}  // namespace brokerlab
