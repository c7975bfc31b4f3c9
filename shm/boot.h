// Each boot of the host has a folder of its own, so nothing that died with the last boot (sessions,
// posts, readings of the monotonic clock) can be mistaken for the present.
//
// Whoever finds this boot's folder missing builds a whole one as a draft, and renames it into
// place. Any number may try at once: one rename wins, and nobody waits.
#pragma once
#include <string>

#include "shm/hub.h"
#include "shm/options.h"

namespace brokerlab::shm {

// How far a reboot steps the clock beyond the furthest that it can have run.
inline constexpr Duration kRebootClockMargin = std::chrono::hours(1);

[[nodiscard]] std::string boot_folder(const std::string& folder, const Options& options);
[[nodiscard]] Hub open_hub(const std::string& folder, const Options& options);

}  // namespace brokerlab::shm
