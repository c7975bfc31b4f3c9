// The name of an event in some process's journal. Ids rise across the whole lab, so they also
// order events that share an instant.
#pragma once
#include <cstdint>

namespace brokerlab::shm {

enum class EventId : std::uint64_t { kNone = 0 };

}  // namespace brokerlab::shm
