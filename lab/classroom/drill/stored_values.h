// Looks for a drill's values in the brokers' logs. A value that a producer has written in another
// form or to another place is not lost, and the student must be told what has really happened.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lab/classroom/drill/record.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

struct StoredValues {
  bool any_as_given = false;           // Some value is in the topic, just as it was given.
  std::optional<std::string> problem;  // How some value was written otherwise.
  bool copies_are_known = true;
};

// Sets the `copies` of each value. It reads the logs of the leaders that `cluster` names.
[[nodiscard]] StoredValues count_copies(const Snapshot& cluster, const std::string& topic,
                                        const std::vector<DrillValue*>& values);

// `text` has `value` in it. The result completes "It wrote ..." and "It printed ...".
[[nodiscard]] std::string describe_wrapping(std::string_view text, std::string_view value);

}  // namespace brokerlab::lab
