// Kafka's rule, and the setting, that explain each kind of event.
#pragma once
#include <string_view>

#include "brokerd/base/event.h"

namespace brokerlab::lab {

[[nodiscard]] std::string_view rule_behind(const Event& event);  // "" if it needs none.

}  // namespace brokerlab::lab
