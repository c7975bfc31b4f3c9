// The one list of commands and the one list of facts, in the order in which help shows them.
#include "lab/app/vocabulary.h"

#include "lab/actions/commands.h"
#include "lab/app/run.h"
#include "lab/backends/sim/play/glitches.h"
#include "lab/classroom/drill/drill.h"
#include "lab/classroom/grade/commands.h"
#include "lab/classroom/host/commands.h"
#include "lab/course/commands.h"
#include "lab/course/rules.h"
#include "lab/explain/facts/cluster_facts.h"
#include "lab/search/chaos/chaos.h"
#include "lab/search/seeded/sim_command.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/terminal/shell.h"
#include "lab/ui/terminal/watch.h"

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
  static const std::vector<CommandGroup> groups = under_challenge_rules({
      {"Cluster and brokers", joined({cluster_commands(), status_commands(), broker_commands()})},
      {"Faults", joined({network_fault_commands(), broker_fault_commands(), {chaos_command()}})},
      {"Topics and data", joined({{topic_create_command()},
                                  describe_commands(),
                                  topic_change_commands(),
                                  config_commands(),
                                  {produce_command(), consume_command()},
                                  load_commands(),
                                  {audit_command(), replicas_command()},
                                  elect_commands(),
                                  reassign_commands(),
                                  consumer_group_commands()})},
      {"Looking", joined({expect_commands(),
                          event_commands(),
                          registry_commands(),
                          {metrics_command(), why_command(), watch_command(), web_command()},
                          recording_commands()})},
      {"The lab's clock", clock_commands()},
      {"Scripts and the course", joined({script_commands(),
                                         {shell_command()},
                                         course_commands(),
                                         {drill_command(), grade_command(), grader_command()}})},
      {"Searching for trouble", joined({{sim::sim_command()}, sim::glitch_commands()})},
      {"This machine", host_commands()},
  });
  return groups;
}

const std::vector<FactDefinition>& fact_definitions() {
  static const std::vector<FactDefinition> facts =
      joined({cluster_facts(),
              {serving_definition(), config_definition(), metric_definition()},
              audit_facts(),
              consumer_group_facts()});
  return facts;
}

}  // namespace brokerlab::lab
