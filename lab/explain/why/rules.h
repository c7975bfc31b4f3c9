// The rule of Kafka's, and the setting, behind each kind of event.
#pragma once
#include <string_view>

#include "brokerd/base/event.h"

namespace brokerlab::lab {

[[nodiscard]] std::string_view rule_behind(const Event& event);  // "" if its text says it all.

}  // namespace brokerlab::lab
