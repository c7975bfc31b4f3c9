// The lookout is a background process that holds the cluster to each `check always`, whatever the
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

// If the challenge needs one. Returns when it is on watch.
void post_lookout(Context& context, const Attempt& attempt);
void dismiss_lookout(Context& context);

[[nodiscard]] Breaches breaches_so_far(const std::string& lab_folder);
// The same, after the lookout has had a look that began after this call.
[[nodiscard]] Breaches breaches_up_to_now(Context& context, const Attempt& attempt);

[[nodiscard]] Command lookout_command();

}  // namespace brokerlab::lab
