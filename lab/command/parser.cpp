// CLI11 reads the options. The arguments that it leaves are dealt out here, because it would take
// a record such as "[1,2]" for a list of two.
#include "lab/command/parser.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/base/version.h"
#include "lab/app/vocabulary.h"
#include "lab/command/help.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

using Words = std::vector<std::string>;

const std::vector<Parameter>& common_options() {
  static const std::vector<Parameter> options = {
      {"--lab", text_type("DIR")}, {"--json", flag_type()}, {"--help", flag_type()}};
  return options;
}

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

// Removes and returns the first word that is not a common option or its value. "" if it is none.
std::string take_command_word(Words& words) {
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    std::string lowered = lower_case(*word);
    if (lowered == "--lab" && word + 1 != words.end()) {
      ++word;
    } else if (!lowered.starts_with('-')) {
      words.erase(word);
      return lowered;
    }
  }
  return "";
}

[[noreturn]] void refuse_usage(const Command& command, const std::string& problem) {
  throw BadUsage(
      fmt::format("{}\nUsage: {}\nExample: ctl {}", problem, usage_of(command), command.example));
}

// Sets the options in `arguments`, and returns the words that are left.
Words read_options(const Command& command, Words words, Arguments& arguments) {
  const auto mark = std::ranges::find(words, "--");
  const Words literal(mark == words.end() ? mark : mark + 1, words.end());
  words.erase(mark, words.end());

  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  app.option_defaults()->ignore_case()->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  std::vector<Parameter> options = common_options();
  std::ranges::copy_if(command.parameters, std::back_inserter(options), is_option);
  Words names;
  for (const Parameter& option : options) {
    names.push_back(option.name);
    if (option.type.placeholder.empty()) {
      app.add_flag(option.name)->disable_flag_override();
    } else {
      app.add_option(option.name)->type_name(option.type.placeholder);
    }
  }
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    refuse_usage(command, printable(error.what()) + ".");
  }
  for (const std::string& name : names) {
    const Words& values = app.get_option(name)->results();
    if (!values.empty()) arguments.set(name, values, true);
  }

  Words left = app.remaining();
  for (const std::string& word : left) {
    if (word.size() < 2 || word[0] != '-' || std::isdigit(static_cast<unsigned char>(word[1]))) {
      continue;
    }
    refuse_usage(command, fmt::format("`{}` has no option {}.{}", command.words, in_quotes(word),
                                      did_you_mean(word.substr(0, word.find('=')), names)));
  }
  left.insert(left.end(), literal.begin(), literal.end());
  return left;
}

void deal_out_arguments(const Command& command, const Words& words, Arguments& arguments) {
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

[[noreturn]] void refuse_command(const std::string& first, const std::string& second,
                                 Words others) {
  if (const Words seconds = next_words(first + " "); !seconds.empty()) {
    throw BadUsage(fmt::format("`{}` must be followed by {}.{}", first, listed(seconds, "or"),
                               second.empty() ? "" : did_you_mean(second, seconds)));
  }
  const Words firsts = next_words("");
  others.insert(others.end(), firsts.begin(), firsts.end());
  const std::string hint = did_you_mean(first, others);
  throw BadUsage(fmt::format("{} is not a command.{}", in_quotes(first),
                             hint.empty() ? " They are listed by: ctl --help" : hint));
}

}  // namespace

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
  std::string first = take_command_word(words);
  if (first == "help") {
    wants_help = true;
    first = take_command_word(words);
  }
  if (first.empty()) {
    if (std::ranges::count(words, "--version") > 0)
      return {.help = fmt::format("ctl (Brokerlab) {}", kVersion)};
    if (wants_help || words.empty()) return {.help = overview_help("")};
    throw BadUsage("A command is missing. They are listed by: ctl --help");
  }
  const Command* command = find_command(first);
  if (command == nullptr) {
    const std::string second = take_command_word(words);
    command = find_command(first + " " + second);
    if (wants_help && second.empty() && starts_a_command(first)) {
      return {.help = overview_help(first)};
    }
    if (command == nullptr) refuse_command(first, second, other_words);
  }
  if (wants_help) return {.help = command_help(*command)};

  Invocation invocation{.command = command};
  Arguments& arguments = invocation.arguments;
  deal_out_arguments(*command, read_options(*command, std::move(words), arguments), arguments);
  check_arguments(*command, arguments);
  invocation.json = arguments.has("--json");
  if (arguments.has("--lab")) invocation.lab = arguments.all("--lab").back();
  if (invocation.lab == "") throw BadUsage("--lab needs the path of a folder.");
  return invocation;
}

}  // namespace brokerlab::lab
