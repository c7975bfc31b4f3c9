#include "lab/command/parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/base/version.h"
#include "lab/command/help.h"
#include "lab/command/table.h"
#include "lab/command/vocabulary.h"

namespace brokerlab::lab {
namespace {

using Words = std::vector<std::string>;

const Command* find_command(const std::string& words) {
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (command.words == words) return &command;
    }
  }
  return nullptr;
}

// The words that may follow `prefix`, which is "" or a first word and a blank.
Words next_words(const std::string& prefix) {
  Words found;
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (command.use == Command::Use::kInternal || !command.words.starts_with(prefix)) continue;
      found.emplace_back(split(std::string_view(command.words).substr(prefix.size()), ' ')[0]);
    }
  }
  return found;
}

FoundSubcommand find_command_name(const Words& words) {
  std::vector<std::string_view> names;
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) names.emplace_back(command.words);
  }
  return find_subcommand(words, names, common_options());
}

[[noreturn]] void refuse_usage(const Command& command, const std::string& problem) {
  throw BadUsage(
      fmt::format("{}\nUsage: {}\nExample: ctl {}", problem, usage_of(command), command.example));
}

// Sets the options in `arguments`, and returns the other words that follow the command's name.
Words read_options(const Command& command, const Words& words, Arguments& arguments) {
  std::vector<OptionSyntax> options = common_options();
  for (const OptionSyntax& option : options_of(command)) options.push_back(option);
  const SortedWords sorted = sort_words(words, options);
  if (sorted.error) refuse_usage(command, *sorted.error);
  if (!sorted.unknown_options.empty()) {
    const std::string& word = sorted.unknown_options.front();
    Words names;
    for (const OptionSyntax& option : options) names.push_back(option.name);
    refuse_usage(command, fmt::format("`{}` has no option {}.{}", command.words, in_quotes(word),
                                      did_you_mean(word.substr(0, word.find('=')), names)));
  }
  for (const auto& [name, values] : sorted.options) arguments.set(name, values, true);
  Words left = sorted.arguments;
  for (const std::string_view part : split(command.words, ' ')) {
    const auto typed = std::ranges::find_if(
        left, [&](const std::string& word) { return lower_case(word) == part; });
    if (typed != left.end()) left.erase(typed);
  }
  return left;
}

void assign_arguments(const Command& command, const Words& words, Arguments& arguments) {
  auto next = words.begin();
  for (const Parameter& parameter : command.parameters) {
    if (is_option(parameter) || next == words.end()) continue;
    const auto end = repeats(parameter) ? words.end() : next + 1;
    arguments.set(parameter.name, {next, end}, true);
    next = end;
  }
  if (next != words.end()) {
    refuse_usage(command, fmt::format("{} is one word too many.", in_quotes(*next)));
  }
}

void check_arguments(const Command& command, Arguments& arguments) {
  bool all_known = true;
  for (const Parameter& parameter : command.parameters) {
    Words values = arguments.all(parameter.name);
    if (values.empty()) {
      if (is_required(parameter)) refuse_usage(command, parameter.name + " is missing.");
      if (!parameter.fallback.empty()) arguments.set(parameter.name, {parameter.fallback}, false);
      continue;
    }
    if (values.size() > 1 && !repeats(parameter)) {
      refuse_usage(command, parameter.name + " is given more than once.");
    }
    for (std::string& value : values) {
      value = usual_spelling(parameter, value);
      const bool known = value.find(kValueToCome) == std::string::npos;
      all_known = all_known && known;
      try {
        if (known && parameter.type.check) parameter.type.check(value);
      } catch (const BadUsage& error) {
        if (!is_option(parameter)) throw;
        throw BadUsage(fmt::format("{}: {}", parameter.name, error.what()));
      }
    }
    arguments.set(parameter.name, std::move(values), true);
  }
  if (all_known && command.check) command.check(arguments);
}

[[noreturn]] void refuse_command(const std::string& first, Words others) {
  const Words firsts = next_words("");
  others.insert(others.end(), firsts.begin(), firsts.end());
  const std::string hint = did_you_mean(first, others);
  throw BadUsage(fmt::format("{} is not a command.{}", in_quotes(first),
                             hint.empty() ? " They are listed by: ctl help" : hint));
}

}  // namespace

const std::vector<OptionSyntax>& common_options() {
  static const std::vector<OptionSyntax> options = {{"--lab", "DIR"}, {"--json"}, {"--help"}};
  return options;
}

std::vector<OptionSyntax> options_of(const Command& command) {
  std::vector<OptionSyntax> options;
  for (const Parameter& parameter : command.parameters) {
    if (is_option(parameter)) options.push_back({parameter.name, parameter.type.placeholder});
  }
  return options;
}

std::string usual_spelling(const Parameter& parameter, const std::string& value) {
  if (parameter.name == "--acks" && value == "-1") return "all";  // As Kafka's clients take it.
  return parameter.type.fold_case ? lower_case(value) : value;
}

bool starts_a_command(const std::string& word) {
  return std::ranges::count(next_words(""), lower_case(word)) > 0;
}

Invocation parse_command(Words words, const Words& other_words) {
  bool wants_help = std::any_of(words.begin(), std::ranges::find(words, "--"), [](auto& word) {
    return lower_case(word) == "--help" || word == "-h";
  });
  FoundSubcommand found = find_command_name(words);
  if (found.name.empty() && found.next_word == "help") {
    wants_help = true;
    words.erase(std::ranges::find(words, "help", lower_case));
    found = find_command_name(words);
  }
  if (find_command(found.name) == nullptr && !wants_help) {
    // The search for the command's name ends at an option that is misused.
    if (const auto error = sort_words(words, common_options()).error) throw BadUsage(*error);
  }
  const std::string next_word = found.next_word.value_or("");
  if (found.name.empty() && next_word.empty()) {
    if (std::ranges::count(words, "--version") > 0) {
      return {.help = fmt::format("ctl (Brokerlab) {}", kVersion)};
    }
    if (wants_help || words.empty()) return {.help = overview_help("")};
    throw BadUsage("A command is missing. They are listed by: ctl help");
  }
  if (found.name.empty()) refuse_command(next_word, other_words);
  const Command* const command = find_command(found.name);
  if (command == nullptr) {
    if (wants_help && next_word.empty()) return {.help = overview_help(found.name)};
    const Words seconds = next_words(found.name + " ");
    throw BadUsage(fmt::format("`{}` must be followed by {}.{}", found.name, listed(seconds, "or"),
                               next_word.empty() ? "" : did_you_mean(next_word, seconds)));
  }
  if (wants_help) return {.help = command_help(*command)};

  Invocation invocation{.command = command};
  Arguments& arguments = invocation.arguments;
  assign_arguments(*command, read_options(*command, words, arguments), arguments);
  check_arguments(*command, arguments);
  invocation.json = arguments.has("--json");
  if (arguments.has("--lab")) invocation.lab = arguments.all("--lab").back();
  if (invocation.lab == "") throw BadUsage("--lab needs the path of a folder.");
  return invocation;
}

}  // namespace brokerlab::lab
