// Kafka's rule, and the setting, that explain each kind of event.
#pragma once
#include <string_view>

#include "brokerd/base/event.h"
#include "brokerd/config/cluster_mode.h"

namespace brokerlab::lab {

// It is "" if the event needs none.
[[nodiscard]] std::string_view rule_behind(const Event& event, ClusterMode mode);

}  // namespace brokerlab::lab
