// The commands and facts that work on every back end. To add one, add it to one of these lists, in
// the file that defines that list.
#pragma once
#include <string>
#include <vector>

#include "lab/actions/recipes/writers.h"
#include "lab/cluster/fact.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// brokers/
[[nodiscard]] std::vector<Command> cluster_commands();
[[nodiscard]] std::vector<Command> broker_commands();
[[nodiscard]] std::vector<Command> network_fault_commands();
[[nodiscard]] std::vector<Command> broker_fault_commands();
[[nodiscard]] std::vector<Command> clock_commands();

// topics/
[[nodiscard]] Command topic_create_command();
[[nodiscard]] std::vector<Command> describe_commands();
[[nodiscard]] std::vector<Command> topic_change_commands();
[[nodiscard]] std::vector<Command> config_commands();
[[nodiscard]] std::vector<Command> elect_commands();
[[nodiscard]] std::vector<Command> reassign_commands();
[[nodiscard]] FactDefinition config_definition();

// clients/
[[nodiscard]] Command produce_command();
[[nodiscard]] Command consume_command();
[[nodiscard]] std::vector<Command> load_commands();
[[nodiscard]] std::vector<Command> consumer_group_commands();
[[nodiscard]] std::vector<FactDefinition> consumer_group_facts();
[[nodiscard]] std::vector<Command> transaction_commands();
[[nodiscard]] std::vector<FactDefinition> transaction_facts();
[[nodiscard]] Command copy_command();

// registry/
[[nodiscard]] std::vector<Command> registry_read_commands();
[[nodiscard]] std::vector<Command> registry_write_commands();
[[nodiscard]] std::vector<Command> znode_client_commands();
// Lets those of the commands for which it has a meaning take client:NAME in the place of a broker.
[[nodiscard]] std::vector<Command> also_for_znode_clients(std::vector<Command> commands);
[[nodiscard]] Command registry_serve_command();
[[nodiscard]] Command resource_command();
[[nodiscard]] FactDefinition resource_definition();
[[nodiscard]] std::vector<FactDefinition> registry_facts();

// looking/
[[nodiscard]] std::vector<Command> status_commands();
[[nodiscard]] std::vector<Command> expect_commands();
[[nodiscard]] std::vector<Command> event_commands();
[[nodiscard]] std::vector<Command> quorum_commands();
[[nodiscard]] Command audit_command();
[[nodiscard]] Command replicas_command();
[[nodiscard]] Command trace_command();
[[nodiscard]] Command why_command();
[[nodiscard]] Command record_command();
// `serve` carries out --serve, which needs a web server.
using MetricsServer = Output (*)(Context&, const std::string& selector, int port);
[[nodiscard]] Command metrics_command(MetricsServer serve);
[[nodiscard]] FactDefinition metric_definition();
[[nodiscard]] std::vector<FactDefinition> audit_facts();

}  // namespace brokerlab::lab
