// Brokerlab 1.0.0 accepted some values that Kafka refuses, and that a broker now refuses too. A lab
// that it made must still start, so its settings are changed, once, to values that have the effect
// that they had in 1.0.0. It also limited the size of every log, which would go on deleting
// records.
#pragma once
#include <string>
#include <vector>

#include "brokerd/config/properties.h"
#include "lab/cluster/context.h"

namespace brokerlab::lab {

// Returns a sentence for each change.
std::vector<std::string> upgrade_old_settings(Properties& settings);

// Does nothing once the lab is marked: from then on a bad value is the user's, and is refused.
void upgrade_old_lab(Context& context);
void mark_settings_checked(const std::string& folder);

}  // namespace brokerlab::lab
