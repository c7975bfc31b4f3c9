// Time as the lab counts it. Every broker timer and session deadline is in these units.
#pragma once
#include <chrono>

namespace brokerlab::shm {

// It has no now(): the time comes from the lab's controls, or from a simulator.
struct LabTime {};
using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::time_point<LabTime, Duration>;  // Zero is when the lab was made.

inline constexpr double kClockSpeedMin = 0.001;
inline constexpr double kClockSpeedMax = 1000;

}  // namespace brokerlab::shm
