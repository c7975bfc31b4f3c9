// Which throttles `ctl reassign` has set and not yet lifted, and what the user had set before them.
// ctl's own journal is the record, so this outlasts `down` and a reboot.
#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>

#include "lab/cluster/context.h"
#include "lab/cluster/throttles.h"

namespace brokerlab::lab {

// One setting that a throttled move has replaced for a while.
struct BorrowedSetting {
  std::optional<std::string> users_value;  // Empty if the user had not set it.
  std::set<std::string> our_values;        // Empty if the journal does not say.

  // Any other value was set by the user during the move, and stays.
  [[nodiscard]] bool is_ours(const std::string& value) const {
    return our_values.empty() || our_values.contains(value);
  }
};
using BorrowedSettings = std::map<std::string, BorrowedSetting>;  // By key.

struct OpenThrottles {
  BorrowedSettings rates;                         // The default of all brokers.
  std::map<std::string, BorrowedSettings> lists;  // By topic.
};

[[nodiscard]] OpenThrottles open_throttles(Context& context);

}  // namespace brokerlab::lab
