// The drill of a lock. Three copies of a student's program compete for a lock in the registry, and
// the holder writes to a resource by printing its fencing token. The drill is that resource: it
// accepts a write unless it has accepted a higher token.
//
// A fault cuts off the copy that wrote last, and delays that write. So whatever comes from that
// copy after another one has written is certain to come from a holder that was deposed.
#pragma once
#include "lab/classroom/drill/drill_run.h"

namespace brokerlab::lab {

struct LockFault {
  std::string_view name;
  std::string_view story;  // {} is the number of the copy that wrote last.
};

inline constexpr LockFault kLockFaults[] = {
    {"crash", "Copy {} is killed, and its last write is delayed"},
    {"pause", "Copy {} is paused past its session, and wakes before it hears of that"},
    {"isolate", "Copy {} is cut from the registry, and can still reach the resource"},
    {"outage", "The registry is out for two sessions"},
};

struct LockPhase {
  std::string name;
  std::string story;  // Empty if there was no fault.
  int accepted = 0;
  int refused = 0;
  int deposed_accepted = 0;  // These are among the accepted.
};

struct LockRecord {
  std::uint64_t seed = 0;
  std::vector<LockPhase> phases;
  DrillVerdict verdict;
  std::string errors;  // The last lines of the copies' standard error.
};

[[nodiscard]] LockRecord drill_lock(Context& context, const DrillOptions& options);
[[nodiscard]] Output show_lock_drill(const Console& console, const LockRecord& record);

}  // namespace brokerlab::lab
