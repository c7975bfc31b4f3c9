#include "lab/course/allowance.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "brokerd/base/text.h"
#include "lab/cluster/selectors.h"
#include "lab/command/help.h"
#include "lab/command/parser.h"
#include "lab/command/table.h"
#include "lab/command/types.h"
#include "lab/command/vocabulary.h"

namespace brokerlab::lab {
namespace {

using WordSpan = std::span<const std::string>;

// The command with these words, or all that begin with this word.
std::vector<const Command*> commands_called(const std::string& words) {
  std::vector<const Command*> found;
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (command.use == Command::Use::kInternal) continue;
      if (command.words == words || command.words.starts_with(words + " ")) {
        found.push_back(&command);
      }
    }
  }
  return found;
}

std::vector<const Command*> take_commands(WordSpan& words) {
  std::vector<const Command*> commands;
  while (!words.empty() && starts_a_command(words[0])) {
    std::vector<const Command*> named;
    if (words.size() > 1) named = commands_called(lower_case(words[0] + " " + words[1]));
    const std::size_t used = named.empty() ? 1 : 2;
    if (named.empty()) named = commands_called(lower_case(words[0]));
    commands.insert(commands.end(), named.begin(), named.end());
    words = words.subspan(used);
  }
  return commands;
}

[[noreturn]] void refuse_option(const Command& command, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(command.parameters.size());
  for (const Parameter& parameter : command.parameters) names.push_back(parameter.name);
  throw BadUsage(fmt::format("`{}` has no option {}.{}", command.words, in_quotes(name),
                             did_you_mean(name, names)));
}

const Parameter& option_called(const Command& command, const std::string& name) {
  for (const Parameter& parameter : command.parameters) {
    if (is_option(parameter) && parameter.name == lower_case(name)) return parameter;
  }
  refuse_option(command, name);
}

void pin(Allowance& allowance, const Parameter& parameter, std::string value) {
  value = usual_spelling(parameter, value);
  const bool open = value.ends_with('*') || value.find(kValueToCome) != std::string::npos;
  if (!open && parameter.type.check) parameter.type.check(value);
  allowance.pins[parameter.name].push_back(std::move(value));
}

void pin_arguments(Allowance& allowance, WordSpan words) {
  for (const Parameter& parameter : allowance.command->parameters) {
    if (is_option(parameter) || words.empty()) continue;
    const std::size_t count = repeats(parameter) ? words.size() : 1;
    for (const std::string& word : words.first(count)) pin(allowance, parameter, word);
    words = words.subspan(count);
  }
  if (words.empty()) return;
  throw BadUsage(fmt::format("{} is neither a command nor an argument of `{}`.",
                             in_quotes(words[0]), allowance.command->words));
}

Allowance pinned_allowance(const Command& command, WordSpan words) {
  Allowance allowance{&command};
  const auto without = std::ranges::find(words, "without", lower_case);
  const SortedWords sorted = sort_words({words.begin(), without}, options_of(command));
  if (sorted.option_without_value) {
    throw BadUsage(*sorted.option_without_value + " needs the value that it is pinned to.");
  }
  if (sorted.error) throw BadUsage(*sorted.error);
  for (const std::string& word : sorted.unknown_options) {
    if (word.starts_with("--")) refuse_option(command, word.substr(0, word.find('=')));
  }
  for (const auto& [name, values] : sorted.options) {
    const Parameter& option = option_called(command, name);
    allowance.pins[name];  // A flag has no value to pin.
    if (option.type.placeholder.empty()) continue;
    for (const std::string& value : values) pin(allowance, option, value);
  }
  pin_arguments(allowance, sorted.arguments);
  for (const std::string& word : WordSpan(without, words.end())) {
    if (lower_case(word) != "without")
      allowance.barred.push_back(option_called(command, word).name);
  }
  return allowance;
}

BrokerList brokers_named(const Snapshot& cluster, const std::vector<std::string>& selectors) {
  BrokerList brokers;
  for (const std::string& selector : selectors) {
    for (const BrokerId id : match_brokers(cluster, selector)) brokers.push_back(id);
  }
  return brokers;
}

bool fits_pins(const Snapshot& cluster, const Type& type, const std::vector<std::string>& pins,
               const std::string& value) {
  if (std::ranges::count(pins, "*") > 0) return true;
  if (type.placeholder == broker_type().placeholder) {
    const BrokerList pinned = brokers_named(cluster, pins);
    const BrokerList named = brokers_named(cluster, {value});
    // `all` means more than the present brokers: `heal all` ends an outage too.
    return (!selects_all({value}) || selects_all(pins)) &&
           std::ranges::all_of(named, [&](BrokerId id) { return contains(pinned, id); });
  }
  if (type.placeholder != setting_type().placeholder) return std::ranges::count(pins, value) > 0;
  const Properties given = parse_settings({value});
  return std::ranges::any_of(pins, [&](const std::string& pinned) {
    const Properties wanted = parse_settings({pinned});
    return wanted == given || wanted == Properties{{given.begin()->first, "*"}};
  });
}

}  // namespace

bool Allowance::admits(const Snapshot& cluster, const Arguments& arguments) const {
  if (std::ranges::any_of(barred, [&](auto& name) { return arguments.has(name); })) return false;
  for (const Parameter& parameter : command->parameters) {
    const auto pinned = pins.find(parameter.name);
    if (pinned == pins.end()) continue;
    const std::vector<std::string>& values = arguments.all(parameter.name);
    // An argument that is left out means "all of them". A repeating option that is left out, such
    // as --set, means none.
    if (values.empty() && !(is_option(parameter) && repeats(parameter))) return false;
    if (parameter.type.placeholder.empty()) continue;
    for (const std::string& value : values) {
      if (!fits_pins(cluster, parameter.type, pinned->second, value)) return false;
    }
  }
  // Where only some settings may be changed, only those may be put back.
  const auto settings = pins.find("SETTING");
  return settings == pins.end() || std::ranges::all_of(arguments.all("--delete"), [&](auto& key) {
           return fits_pins(cluster, setting_type(), settings->second, key + "=*");
         });
}

std::vector<Allowance> parse_allowances(const std::vector<std::string>& words) {
  WordSpan rest = words;
  const std::vector<const Command*> commands = take_commands(rest);
  if (words.empty())
    throw BadUsage("`allow` must be followed by commands, as in: allow stop start");
  if (commands.empty()) {
    (void)parse_command({words[0]});  // This throws an error that suggests a command.
    throw BadUsage(in_quotes(words[0]) + " is not a command.");
  }
  std::vector<Allowance> allowances;
  for (const Command* const command : commands) {
    if (command->use == Command::Use::kLooks && command->acts_with == nullptr) continue;
    if (!command->traits.in_answers) {
      throw BadUsage(fmt::format(
          "`{}` cannot be allowed: it is not an action on a running cluster.", command->words));
    }
    allowances.push_back(pinned_allowance(*command, rest));
  }
  return allowances;
}

}  // namespace brokerlab::lab
