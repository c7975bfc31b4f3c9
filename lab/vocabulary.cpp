// The one list of commands and the one list of facts, in the order in which help shows them.
#include "lab/vocabulary.h"

#include "lab/audit/commands.h"
#include "lab/clients/commands.h"
#include "lab/commands/commands.h"
#include "lab/facts/cluster_facts.h"
#include "lab/groups/commands.h"
#include "lab/script/run.h"

namespace brokerlab::lab {
namespace {

template <class Item>
std::vector<Item> joined(std::initializer_list<std::vector<Item>> lists) {
  std::vector<Item> all;
  for (const std::vector<Item>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups = {
      {"Cluster and brokers", joined({cluster_commands(), status_commands(), broker_commands()})},
      {"Faults", joined({network_fault_commands(), broker_fault_commands()})},
      {"Topics and data", joined({{topic_create_command()},
                                  describe_commands(),
                                  config_commands(),
                                  {produce_command(), consume_command()},
                                  load_commands(),
                                  {audit_command(), replicas_command()},
                                  elect_commands(),
                                  consumer_group_commands()})},
      {"Looking", joined({expect_commands(), event_commands(), registry_commands()})},
      {"Scripts", script_commands()},
  };
  return groups;
}

const std::vector<FactDefinition>& fact_definitions() {
  static const std::vector<FactDefinition> facts =
      joined({cluster_facts(),
              {serving_definition(), config_definition()},
              audit_facts(),
              consumer_group_facts()});
  return facts;
}

}  // namespace brokerlab::lab
