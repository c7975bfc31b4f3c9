// For seeded properties.
#pragma once
#include "tests/unit/shm/support.h"

namespace brokerlab::test {

using namespace std::chrono_literals;
using shm::test::mentions;
using shm::test::refusal_of;
using shm::test::require_property;

// From `low` to just below `high`. RapidCheck would keep the early cases near `low`.
inline int pick(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); }

}  // namespace brokerlab::test
