// The ZooKeeper port, as `up`, `bootstrap` and `registry serve` offer it.
#pragma once
#include <optional>
#include <string>

#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Parameter zookeeper_port_parameter();  // --zookeeper-port
// For `up`. It opens the port of that option, or else the port that the lab had.
void open_zookeeper_port(Context& context, const Arguments& arguments);

// Nothing unless the gateway runs.
[[nodiscard]] std::optional<std::string> zookeeper_address(Context& context);
// Throws Refused unless the gateway runs.
[[nodiscard]] Output show_zookeeper_address(Context& context);

}  // namespace brokerlab::lab
