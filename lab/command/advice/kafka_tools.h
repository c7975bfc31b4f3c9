// The counterparts of the programs in Kafka's bin folder, and of kcat.
#pragma once
#include <optional>

#include "lab/command/advice/tool_line.h"

namespace brokerlab::lab {

[[nodiscard]] std::optional<Advice> advice_for_kafka_tool(ToolLine& line);

}  // namespace brokerlab::lab
