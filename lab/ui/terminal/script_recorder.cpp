#include "lab/ui/terminal/script_recorder.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/pending.h"
#include "lab/command/shown_command.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

void add_settings(std::vector<std::string>& words, const char* option, const Properties& settings) {
  for (const auto& [key, value] : settings)
    words.insert(words.end(), {option, fmt::format("{}={}", key, value)});
}

std::string topic_line(const std::string& name, const TopicStatus& topic) {
  std::vector<std::string> partitions;
  for (const PartitionStatus& partition : topic.partitions) {
    std::ranges::replace(partitions.emplace_back(to_string(partition.assignment.replicas)), ',',
                         ':');
  }
  std::vector<std::string> words = {"topic", "create", name, "--assignment", join(partitions, ",")};
  add_settings(words, "--config", topic.settings);
  return shown_command(words);
}

std::vector<std::string> opening_lines(const LabSettings& settings, const Snapshot& cluster) {
  // `up` makes brokers whose ids follow one another, from `first` to just below `end`.
  const int first = cluster.brokers.empty() ? 1 : raw(cluster.brokers.front().id);
  int end = first;
  std::vector<std::string> racks;
  for (; const BrokerStatus* const broker = cluster.find(BrokerId{end}); ++end) {
    if (!broker->is_broker) break;
    if (broker->rack) racks.push_back(*broker->rack);
  }
  std::vector<std::string> up = {"up", "--brokers", std::to_string(std::max(end - first, 1)),
                                 "--timing", settings.timing};
  if (first != 1) up.insert(up.end(), {"--first-id", std::to_string(first)});
  if (cluster.is_kraft()) {
    up.insert(up.end(),
              {"--mode", "kraft", "--controllers", std::to_string(cluster.controllers.size())});
    if (settings.combined) up.emplace_back("--combined");
  }
  if (raw(cluster.controller) > first && (raw(cluster.controller) < end || cluster.is_kraft())) {
    up.insert(up.end(), {"--controller", std::to_string(raw(cluster.controller))});
  }
  if (!racks.empty() && std::ssize(racks) == end - first)
    up.insert(up.end(), {"--racks", join(racks, ",")});
  add_settings(up, "--set", settings.chosen());

  std::vector<std::string> lines = {std::string(kSavedPreambleComment), shown_command(up)};
  for (const BrokerStatus& broker : cluster.brokers) {
    if (raw(broker.id) >= end) lines.push_back(fmt::format("start {}", broker.id));
  }
  for (const auto& [name, topic] : cluster.topics) {
    if (!name.starts_with("__")) lines.push_back(topic_line(name, topic));
  }
  for (const BrokerStatus& broker : cluster.brokers) {
    if (!broker.process && !cluster.live().empty())
      lines.push_back(fmt::format("stop {}", broker.id));
  }
  for (const BrokerStatus& voter : cluster.controllers) {
    if (!voter.process && !voter.is_broker) lines.push_back(fmt::format("stop {}", voter.id));
  }
  if (cluster.frozen) lines.emplace_back("freeze");
  lines.emplace_back();
  return lines;
}

// A script finds a file from its own folder, and the script may be saved in any folder.
std::string with_absolute_config(const std::string& line, const Step& step,
                                 const Variables& variables) {
  if (!step.runs("up") || !step.invocation.arguments.has("--config")) return line;
  const std::string& path = step.invocation.arguments.text("--config");
  if (path.starts_with('/')) return line;
  std::vector<std::string> words = read_words(line, variables);
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (lower_case(words[i - 1]) == "--config") words[i] = absolute_path(path);
    if (lower_case(words[i]).starts_with("--config=")) words[i] = "--config=" + absolute_path(path);
  }
  return shown_command(words);
}

bool never_ends(const Step& step) {
  return step.invocation.command->traits.never_ends || step.invocation.arguments.has("--follow");
}

}  // namespace

ScriptRecorder::ScriptRecorder(Context& context) {
  if (!context.has_lab()) return;
  const Snapshot cluster = context.snapshot();
  lines_ = opening_lines(context.settings(), cluster);
  has_cluster_ = true;
  awaits_up_ = cluster.live().empty();
}

void ScriptRecorder::before_line(Context& context) {
  at_rest_ = acted_ && context.has_lab() && !context.clock().frozen() &&
             !pending_change(context.snapshot());
}

void ScriptRecorder::add(const std::string& line, const Variables& variables, bool refused) {
  Step step;
  try {
    step = parse_step(line, variables);
  } catch (const BadUsage&) {
    return;
  }
  const Command* const command = step.invocation.command;
  const bool acts = command != nullptr && command->use == Command::Use::kActs;
  if (step.runs("up") && !refused) has_cluster_ = true;
  if (step.runs("up") && std::exchange(awaits_up_, false)) return;
  if (command != nullptr && (!has_cluster_ || never_ends(step))) return;
  if (refused && (!acts || step.kind != Step::Kind::kCommand || first_word(line) == "when")) return;
  if (at_rest_ && !step.runs("settle")) lines_.emplace_back("settle");
  if (at_rest_ || step.runs("settle")) acted_ = false;
  lines_.push_back((refused ? "fails " : "") + with_absolute_config(line, step, variables));
  // These return only once the cluster has settled, or is gone.
  const bool waits = step.runs("up") || step.runs("down") || step.runs("topic create");
  if (acts && !refused && !waits) acted_ = true;
}

std::string ScriptRecorder::text() const { return lines_.empty() ? "" : join(lines_, "\n") + "\n"; }

}  // namespace brokerlab::lab
