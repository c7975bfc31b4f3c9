#include "lab/app/portable/commands.h"

#include <algorithm>

#include "lab/backends/sim/play/glitches.h"
#include "lab/cluster/fact.h"
#include "lab/cluster/protocol/probe.h"
#include "lab/course/commands.h"
#include "lab/course/glossary.h"
#include "lab/explain/facts/cluster_facts.h"
#include "lab/search/seeded/command/sim_command.h"

namespace brokerlab::lab {
namespace {

template <class Item>
std::vector<Item> joined(std::initializer_list<std::vector<Item>> lists) {
  std::vector<Item> all;
  for (const std::vector<Item>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace

std::vector<CommandGroup> portable_commands(MetricsServer serve_metrics) {
  return {
      {"Cluster and brokers",
       joined({cluster_commands(), status_commands(), also_for_znode_clients(broker_commands())})},
      {"Faults",
       joined({also_for_znode_clients(network_fault_commands()), broker_fault_commands()})},
      {"Topics and data", joined({{topic_create_command()},
                                  describe_commands(),
                                  topic_change_commands(),
                                  config_commands(),
                                  {produce_command(), consume_command(), copy_command()},
                                  load_commands(),
                                  {audit_command(), replicas_command()},
                                  elect_commands(),
                                  reassign_commands(),
                                  consumer_group_commands(),
                                  transaction_commands()})},
      {"Looking", joined({expect_commands(),
                          event_commands(),
                          quorum_commands(),
                          {metrics_command(serve_metrics), why_command(), trace_command(),
                           record_command()}})},
      {"The registry", joined({registry_read_commands(),
                               registry_write_commands(),
                               znode_client_commands(),
                               {resource_command(), registry_serve_command()}})},
      {"The lab's clock", clock_commands()},
      {"Scripts and the course", joined({course_commands(), {glossary_command()}})},
      {"Searching for trouble", joined({{sim::sim_command()}, sim::glitch_commands()})},
  };
}

void add_commands(std::vector<CommandGroup>& groups, std::string_view title,
                  const std::vector<Command>& commands, std::string_view before) {
  auto group = std::ranges::find(groups, title, &CommandGroup::title);
  if (group == groups.end()) group = groups.insert(group, {std::string(title)});
  group->commands.insert(std::ranges::find(group->commands, before, &Command::words),
                         commands.begin(), commands.end());
}

const std::vector<FactDefinition>& fact_definitions() {
  static const std::vector<FactDefinition> facts =
      joined({cluster_facts(),
              {serving_definition(), config_definition(), metric_definition()},
              audit_facts(),
              consumer_group_facts(),
              transaction_facts(),
              registry_facts(),
              {resource_definition()}});
  return facts;
}

}  // namespace brokerlab::lab
