// What the registry makes of the session timeout that a broker asks for. These are ZooKeeper's
// rules, which count in ticks. With a tick of zero, sessions are exact, as no ZooKeeper's are.
#pragma once
#include <string>

#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"
#include "brokerd/config/properties.h"
#include "shm/faults.h"

namespace brokerlab::io {

inline constexpr const char* kRegistryTickKey = "lab.registry.tick.ms";

// Of a broker with these settings.
[[nodiscard]] Duration registry_tick(const Properties& settings);

struct SessionOwner {
  std::string name;
  shm::Party party = 0;  // What the fault table calls it.
};
[[nodiscard]] SessionOwner as_session_owner(BrokerId broker);

struct SessionTerms {
  Duration timeout{};  // As granted.
  Duration beat_interval{};
  Duration tick{};  // A deadline is rounded up to the next one.
};

[[nodiscard]] SessionTerms grant_session(Duration asked, Duration tick);

}  // namespace brokerlab::io
