// The check watcher is a background task that tests each `check always`, whatever the
// student does and with whichever tool.
//
// A fact that the registry records is tested against every state in the registry's log, so no
// breach is too brief to be seen, however busy the machine. Any other fact is sampled.
#pragma once
#include <map>
#include <string>

#include "lab/course/attempt.h"

namespace brokerlab::lab {

using Breaches = std::map<int, std::string>;  // By the check's line: what was first seen.

// Starts the watcher if the challenge needs one, and returns once it has tested the checks.
void start_check_watcher(Context& context, const Attempt& attempt);
void stop_check_watcher(Context& context);

[[nodiscard]] Breaches breaches_so_far(const std::string& lab_folder);
// The breaches after the watcher has tested the checks once more, beginning after this call.
[[nodiscard]] Breaches breaches_up_to_now(Context& context, const Attempt& attempt);

[[nodiscard]] Command check_watcher_command();

}  // namespace brokerlab::lab
