// The counterparts of the programs with which an operator breaks a real host: iptables, tc, kill,
// systemctl and Docker.
#pragma once
#include <optional>

#include "lab/command/advice/tool_line.h"

namespace brokerlab::lab {

[[nodiscard]] std::optional<Advice> advice_for_host_tool(ToolLine& line);

}  // namespace brokerlab::lab
