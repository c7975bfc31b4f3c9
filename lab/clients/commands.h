// The commands and facts that speak Kafka's protocol to the brokers.
#pragma once
#include <vector>

#include "lab/cluster/fact.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// Through our own codec.
[[nodiscard]] Command topic_create_command();
[[nodiscard]] std::vector<Command> describe_commands();
[[nodiscard]] std::vector<Command> config_commands();
[[nodiscard]] std::vector<Command> elect_commands();

// Through librdkafka.
[[nodiscard]] Command produce_command();
[[nodiscard]] Command consume_command();
[[nodiscard]] std::vector<Command> load_commands();

[[nodiscard]] FactDefinition serving_definition();
[[nodiscard]] FactDefinition config_definition();

}  // namespace brokerlab::lab
