// The commands that need only processes and shared memory.
#pragma once
#include <vector>

#include "lab/cluster/fact.h"
#include "lab/command/command.h"
#include "lab/command/parser.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Command> cluster_commands();
[[nodiscard]] std::vector<Command> broker_commands();
[[nodiscard]] std::vector<Command> network_fault_commands();
[[nodiscard]] std::vector<Command> broker_fault_commands();
[[nodiscard]] std::vector<Command> status_commands();
[[nodiscard]] std::vector<Command> expect_commands();
[[nodiscard]] std::vector<Command> event_commands();
[[nodiscard]] std::vector<Command> registry_commands();
[[nodiscard]] std::vector<Command> topic_change_commands();
[[nodiscard]] std::vector<Command> reassign_commands();
[[nodiscard]] Command metrics_command();
[[nodiscard]] FactDefinition metric_definition();
[[nodiscard]] Command audit_command();
[[nodiscard]] Command replicas_command();
[[nodiscard]] std::vector<FactDefinition> audit_facts();
[[nodiscard]] Command topic_create_command();
[[nodiscard]] std::vector<Command> describe_commands();
[[nodiscard]] std::vector<Command> config_commands();
[[nodiscard]] std::vector<Command> elect_commands();
[[nodiscard]] Command produce_command();
[[nodiscard]] Command consume_command();
[[nodiscard]] std::vector<Command> load_commands();
[[nodiscard]] FactDefinition serving_definition();
[[nodiscard]] FactDefinition config_definition();
[[nodiscard]] std::vector<Command> clock_commands();
[[nodiscard]] Output run_minding_the_clock(Context& context, const Invocation& invocation);
[[nodiscard]] std::vector<Command> consumer_group_commands();
[[nodiscard]] std::vector<FactDefinition> consumer_group_facts();
[[nodiscard]] Command why_command();

}  // namespace brokerlab::lab
