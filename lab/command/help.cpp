#include "lab/command/help.h"

#include <fmt/core.h>

#include <algorithm>

#include "lab/command/table.h"
#include "lab/command/vocabulary.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kCommonOptionsHelp =
    "Every command takes --json, --help and --lab DIR. Without --lab, the lab is in\n"
    "$BROKERLAB_DIR, or else in $XDG_STATE_HOME/brokerlab/default.";

// The label, and its explanation in a column next to it or, if the label is too long, below it.
std::string help_entry(const std::string& label, const std::string& text, std::size_t column) {
  const std::string lead = "  " + label;
  if (lead.size() + 2 > column) return lead + "\n" + wrap(std::string(column, ' ') + text, column);
  return wrap(fmt::format("{:<{}}{}", lead, column, text), column);
}

}  // namespace

std::string usage_of(const Command& command) {
  std::string usage = "ctl " + command.words;
  for (const Parameter& parameter : command.parameters) {
    if (is_option(parameter)) continue;
    const std::string name = parameter.name + (repeats(parameter) ? "..." : "");
    usage += is_required(parameter) ? " " + name : " [" + name + "]";
  }
  return std::ranges::any_of(command.parameters, is_option) ? usage + " [OPTIONS]" : usage;
}

std::string label_of(const Parameter& parameter) {
  const bool takes_value = is_option(parameter) && !parameter.type.placeholder.empty();
  return takes_value ? parameter.name + " " + parameter.type.placeholder : parameter.name;
}

std::string explanation_of(const Parameter& parameter) {
  std::string text = parameter.help;
  if (!parameter.fallback.empty()) text += fmt::format(" (default {})", parameter.fallback);
  if (is_option(parameter) && repeats(parameter)) text += " (may be repeated)";
  return text;
}

std::string command_help(const Command& command) {
  constexpr std::size_t kColumn = 26;
  std::vector<std::string> entries;
  entries.reserve(command.parameters.size());
  for (const Parameter& parameter : command.parameters) {
    entries.push_back(help_entry(label_of(parameter), explanation_of(parameter), kColumn));
  }
  std::vector<std::string> blocks = {
      wrap(command.summary + "."),
      fmt::format("Usage:    {}\nExample:  ctl {}", usage_of(command), command.example),
      join(entries, "\n"), command.details, std::string(kCommonOptionsHelp)};
  std::erase(blocks, "");
  return join(blocks, "\n\n");
}

std::string overview_help(const std::string& first_word) {
  constexpr std::size_t kColumn = 21;
  std::vector<std::string> blocks;
  std::string example;
  if (first_word.empty()) {
    blocks.emplace_back(
        "Run a small Kafka cluster, break it, and see what it does.\n\n"
        "  ctl                See what to do next\n"
        "  ctl course next    Take the next lesson\n"
        "  ctl up             Start three brokers of your own\n"
        "  ctl kill --help    Read about a command\n"
        "  ctl --version      See which release this is");
  }
  for (const CommandGroup& group : command_groups()) {
    std::vector<std::string> entries = {group.title + ":"};
    for (const Command& command : group.commands) {
      if (command.use == Command::Use::kInternal) continue;
      if (!first_word.empty() && !command.words.starts_with(first_word + " ")) continue;
      entries.push_back(help_entry(command.words, command.summary, kColumn));
      if (example.empty()) example = command.example;
    }
    if (entries.size() > 1) blocks.push_back(join(entries, "\n"));
  }
  if (!first_word.empty()) blocks.push_back("Example:  ctl " + example);
  blocks.emplace_back(kCommonOptionsHelp);
  return join(blocks, "\n\n");
}

}  // namespace brokerlab::lab
