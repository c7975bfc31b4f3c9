#include "lab/command/advice/fitting.h"

#include <algorithm>
#include <span>

#include "brokerd/base/text.h"
#include "lab/command/advice/phrases.h"
#include "lab/command/help.h"

namespace brokerlab::lab {
namespace {

// These bound the search. Other orders are tried only for so few arguments.
constexpr std::size_t kReorderedArgumentsMax = 3;
constexpr int kFittingTriesMax = 300;

constexpr std::string_view kSmallWords =
    "a|an|the|of|on|in|to|into|from|for|with|and|by|at|my|me|is|as|called|named|number|id|between|"
    "please|now|topic|topics|partition|broker|brokers|node|nodes|server|cluster|group|message|"
    "messages|record|records";

// Options of other programs that stand for one of our arguments, or that the lab does not need.
constexpr std::string_view kNamesOfArguments =
    "topic|t|name|broker|brokers|broker-id|node|id|group|partition|p|message|value|file|delay";
constexpr std::string_view kAddressOptions = "bootstrap-server|broker-list|zookeeper";
constexpr std::string_view kNeedlessFlags =
    "all|from-beginning|force|if-not-exists|if-exists|detach|d";

constexpr std::pair<std::string_view, std::string_view> kOtherOptionNames[] = {
    {"--replication-factor", "replicas|replica|replication|rf|copies|r"},
    {"--assignment", "replica-assignment|replicas"},
    {"--partitions", "partition|p"},
    {"--partition", "p"},
    {"--brokers", "nodes|size|n"},
    {"--count", "messages|records|num-records|times|n"},
    {"--last", "tail|lines|n"},
    {"--follow", "f|tail"},
    {"--group", "consumer-group|g"},
    {"--all", "a"},
};

constexpr std::pair<std::string_view, std::string_view> kUnitWords[] = {
    {"ms", "ms|msec|millis|millisecond|milliseconds"},
    {"s", "s|sec|secs|second|seconds"},
    {"m", "m|min|mins|minute|minutes"},
};

struct LooseArgument {
  std::string text;
  bool is_broker = false;  // It followed the word "broker", so it can be nothing else.
  bool is_named = false;   // It followed an option such as --topic, so it is no small word.
};
using LooseArguments = std::span<const LooseArgument>;

// One value, and how many of the typed arguments it stands for.
struct Reading {
  std::string value;
  std::size_t length = 1;
};

bool has_form_of(const Parameter& parameter, const std::string& value) {
  try {
    if (parameter.type.check) {
      parameter.type.check(parameter.type.fold_case ? lower_case(value) : value);
    }
    return true;
  } catch (const BadUsage&) {
    return false;
  }
}

std::string as_digits(const std::string& word) {
  const CommandWords numbers = words_of("zero one two three four five six seven eight nine ten");
  const auto number = std::ranges::find(numbers, lower_case(word));
  return number == numbers.end() ? word : std::to_string(number - numbers.begin());
}

// `t 0`, `t:0`, `t/0`, and `t` for its first partition.
std::vector<Reading> readings_as_partition(LooseArguments arguments) {
  const std::string& first = arguments[0].text;
  if (parse_integer(first)) return {};
  if (arguments.size() > 1 && parse_integer(arguments[1].text) && !arguments[1].is_broker) {
    return {{first + "-" + arguments[1].text, 2}, {first + "-0"}};
  }
  const std::size_t mark = first.find_last_of(":/");
  if (mark != std::string::npos && parse_integer(first.substr(mark + 1))) {
    return {{first.substr(0, mark) + "-" + first.substr(mark + 1)}};
  }
  return {{first + "-0"}};
}

// `5 seconds` and `5sec`
std::vector<Reading> readings_as_duration(LooseArguments arguments) {
  const std::string& first = arguments[0].text;
  const std::size_t digits = std::min(first.find_first_not_of("0123456789."), first.size());
  const bool is_apart = digits == first.size() && arguments.size() > 1;
  for (const auto& [unit, names] : kUnitWords) {
    if (!is_one_of(is_apart ? arguments[1].text : first.substr(digits), names)) continue;
    return {{first.substr(0, digits).append(unit), is_apart ? 2U : 1U}};
  }
  return {};
}

// Such a name is allowed, but it is more likely a broker, a verb or a partition.
bool is_unlikely_topic(const Parameter& parameter, const std::string& word) {
  const std::size_t dash = word.rfind('-');
  const bool is_partition = dash != std::string::npos && parse_integer(word.substr(dash + 1));
  return parse_integer(word) || (is_partition && !is_required(parameter)) ||
         is_one_of(word, "add|all|create|delete|describe|get|list|remove|set|show");
}

// Every value of the right form that the first arguments could stand for.
std::vector<Reading> readings_of(const Parameter& parameter, LooseArguments arguments) {
  const std::string& kind = parameter.type.placeholder;
  const std::string& first = arguments[0].text;
  const bool takes_brokers = kind.find("BROKER") != std::string::npos;
  if (arguments[0].is_broker && !takes_brokers) return {};
  if (kind == "TOPIC" && !arguments[0].is_named && is_unlikely_topic(parameter, first)) return {};
  std::vector<Reading> readings = {{first}};
  const auto add = [&](const std::vector<Reading>& more, const std::string& start = "") {
    for (const auto& [value, length] : more) {
      readings.push_back({start + value, length + (start.empty() ? 0 : 1)});
    }
  };
  if (takes_brokers) add({{as_digits(first)}, {broker_id_in(first)}});
  if (kind == "N") add({{as_digits(first)}});
  if (kind == "DURATION") add(readings_as_duration(arguments));
  if (kind.find("TOPIC-P") != std::string::npos) add(readings_as_partition(arguments));
  if (is_one_of(first, "zookeeper|zk")) add({{"registry"}});
  if (kind == "OP" && is_one_of(first, "=|equals")) add({{"is"}});
  const std::string prefix = first.substr(0, first.find(':'));
  if (kind == "FACT" ||
      (takes_brokers && is_one_of(prefix, "leader|follower|coordinator|rack|group"))) {
    if (first.find(':') != std::string::npos) add({{first + "-0"}});
    if (arguments.size() > 1) {
      add({{arguments[1].text}}, first + ":");
      add(readings_as_partition(arguments.subspan(1)), first + ":");
    }
  }
  if (kind == "KEY=VALUE" && arguments.size() > 1 && first.find('.') != std::string::npos &&
      first.find('=') == std::string::npos) {
    add({{first + "=" + arguments[1].text, 2}});
  }
  if (parameter.name == "REPLICAS") {
    Reading list{first};
    for (; list.length < arguments.size(); ++list.length)
      list.value += "," + arguments[list.length].text;
    add({list});
  }
  std::erase_if(readings, [&](const Reading& reading) {
    return reading.value.empty() || !has_form_of(parameter, reading.value);
  });
  return readings;
}

class Fitter {
 public:
  explicit Fitter(const Command& command) : command_(command) {
    for (const Parameter& parameter : command.parameters) {
      if (!is_option(parameter)) positions_.push_back(&parameter);
    }
  }

  std::vector<CommandWords> fit(const CommandWords& words) {
    for (std::size_t i = 0; i < words.size();) {
      const std::size_t taken = take(words, i);
      if (taken == 0) return {};
      i += taken;
    }
    if (command_.words == "produce") {
      fit_topic_and_values();
      return found_;
    }
    // `stop broker` does not mean that the whole cluster should stop.
    const bool lacks_an_id = std::ranges::count(arguments_, "broker", &LooseArgument::text) > 0;
    if (lacks_an_id && positions_.empty()) return {};
    if (command_.words == "why") {
      std::erase_if(arguments_, [](const LooseArgument& argument) {
        return is_one_of(argument.text, "did|was|die|dead|down|offline|fail|lost|slow|stuck");
      });
    }
    std::vector<LooseArgument> plain = arguments_;
    std::erase_if(plain, is_small_word);
    // `is` is also an operator, and `group` begins `group:NAME`.
    std::vector<LooseArgument> fuller = arguments_;
    std::erase_if(fuller, [](const LooseArgument& argument) {
      return is_small_word(argument) && !is_one_of(argument.text, "is|for|group");
    });
    if (command_.words == "why" || command_.words == "expect") assign(0, fuller, {}, options_);
    std::vector<std::size_t> order(plain.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
    do {
      std::vector<LooseArgument> reordered;
      reordered.reserve(order.size());
      for (const std::size_t index : order) reordered.push_back(plain[index]);
      assign(0, reordered, {}, options_);
    } while (order.size() <= kReorderedArgumentsMax && std::ranges::next_permutation(order).found);
    return found_;
  }

 private:
  static bool is_small_word(const LooseArgument& argument) {
    return !argument.is_named && is_one_of(argument.text, kSmallWords);
  }

  [[nodiscard]] const Parameter* option_called(const std::string& name) const {
    const auto find = [&](std::string_view wanted) -> const Parameter* {
      const auto found = std::ranges::find(command_.parameters, wanted, &Parameter::name);
      return found == command_.parameters.end() ? nullptr : &*found;
    };
    if (const Parameter* const option = find("--" + name)) return option;
    if (name == "topic" && find("TOPIC") == nullptr) return find("--partition");
    for (const auto& [usual, others] : kOtherOptionNames) {
      if (is_one_of(name, others) && find(usual) != nullptr) return find(usual);
    }
    return nullptr;
  }

  // These three read the word at `at`, and return how many words they have used. It is 0 if the
  // words cannot be fitted.
  std::size_t take(const CommandWords& words, std::size_t at) {
    const std::string& word = words[at];
    if (word == "--") {
      for (std::size_t i = at + 1; i < words.size(); ++i)
        arguments_.push_back({words[i], false, true});
      return words.size() - at;
    }
    if (word.size() > 1 && word[0] == '-' && !parse_integer(word)) return take_option(words, at);
    if (const std::size_t taken = take_option_without_dashes(words, at); taken > 0) return taken;
    // The number in `2 brokers` is no id, and `isolate 1 from 2` does not mean `isolate 1 2`.
    if (at > 0 && is_one_of(word, "brokers|nodes") && parse_integer(as_digits(words[at - 1])))
      return 0;
    if (is_one_of(word, "from") && option_called("from") != nullptr) return 0;
    if (at + 2 < words.size() && words[at + 1] == "=" && word.find('.') != std::string::npos) {
      arguments_.push_back({word + "=" + words[at + 2]});
      return 3;
    }
    const bool names_a_broker = is_one_of(word, "broker|node|server|controller") &&
                                at + 1 < words.size() && parse_integer(as_digits(words[at + 1]));
    if (names_a_broker && command_.words != "produce") {
      arguments_.push_back({as_digits(words[at + 1]), true});
      return 2;
    }
    // In `rack a`, the "a" is a name.
    arguments_.push_back({word, false, at > 0 && is_one_of(words[at - 1], "rack")});
    return 1;
  }

  std::size_t take_option(const CommandWords& words, std::size_t at) {
    const std::string word =
        words[at].substr(std::min(words[at].find_first_not_of('-'), words[at].size()));
    const std::size_t equals = word.find('=');
    const std::string name = lower_case(word.substr(0, equals));
    const bool is_joined = equals != std::string::npos;
    const Parameter* const option = option_called(name);
    if (option != nullptr && option->type.placeholder.empty()) {
      options_.push_back(option->name);
      return is_joined ? 0 : 1;
    }
    if (option == nullptr && name == "all" && !positions_.empty()) arguments_.push_back({name});
    if (option == nullptr && is_one_of(name, kNeedlessFlags)) return 1;
    for (const Parameter& parameter : command_.parameters) {  // `--kraft` for `--mode kraft`
      if (option != nullptr || is_joined || !is_option(parameter) || parse_integer(name) ||
          parameter.type.placeholder.find('|') == std::string::npos ||
          !is_one_of(name, parameter.type.placeholder)) {
        continue;
      }
      options_.insert(options_.end(), {parameter.name, name});
      return 1;
    }
    if (!is_joined && at + 1 == words.size()) return 0;
    const std::string value = is_joined ? word.substr(equals + 1) : words[at + 1];
    if (option != nullptr) return take_value(*option, value, words, at, is_joined);
    if (is_one_of(name, "topic|t|name")) {
      arguments_.insert(arguments_.begin(), {value, false, true});
    } else if (is_one_of(name, kNamesOfArguments)) {
      arguments_.push_back({value, is_one_of(name, "broker|broker-id|node|id"), true});
    } else if (name.find('.') != std::string::npos) {
      arguments_.push_back({name + "=" + value});
    } else if (!is_one_of(name, kAddressOptions)) {
      return 0;
    }
    return is_joined ? 1 : 2;
  }

  // A value of the wrong form is kept as it is, unless it has another reading.
  std::size_t take_value(const Parameter& option, const std::string& value,
                         const CommandWords& words, std::size_t at, bool is_joined) {
    std::vector<LooseArgument> rest = {{value}};
    if (!is_joined && at + 2 < words.size()) rest.push_back({words[at + 2]});
    const std::vector<Reading> readings = readings_of(option, rest);
    const Reading reading = readings.empty() ? Reading{value} : readings[0];
    options_.insert(options_.end(), {option.name, reading.value});
    return reading.length + (is_joined ? 0 : 1);
  }

  // `partitions=3`, `partitions 3`, `3 partitions`, `inbound`
  std::size_t take_option_without_dashes(const CommandWords& words, std::size_t at) {
    const std::size_t equals = words[at].find('=');
    const std::string name = lower_case(words[at].substr(0, equals));
    const Parameter* const option =
        name.size() > 1 && name != "topic" ? option_called(name) : nullptr;
    if (option == nullptr) return 0;
    const bool takes_a_number = option->type.placeholder == "N";
    if (equals != std::string::npos) {
      if (option->type.placeholder.empty()) return 0;
      options_.insert(options_.end(), {option->name, words[at].substr(equals + 1)});
    } else if (option->type.placeholder.empty()) {
      options_.push_back(option->name);
    } else if (takes_a_number && at > 0 && !arguments_.empty() &&
               arguments_.back().text == words[at - 1] && parse_integer(as_digits(words[at - 1]))) {
      options_.insert(options_.end(), {option->name, as_digits(words[at - 1])});
      arguments_.pop_back();
    } else if (at + 1 < words.size() &&
               !readings_of(*option, std::vector<LooseArgument>{{words[at + 1]}}).empty()) {
      return take_value(*option, words[at + 1], words, at, false);
    } else {
      return 0;
    }
    return 1;
  }

  // The values are the user's own text, so no word is dropped from among them.
  void fit_topic_and_values() {
    const auto text_from = [](auto begin, auto end) {
      CommandWords texts;
      for (; begin != end; ++begin) texts.push_back(begin->text);
      return texts;
    };
    const auto start = std::ranges::find_if_not(arguments_, is_small_word);
    if (start == arguments_.end()) return;
    // `hello to orders`, `hello to the topic orders`
    auto to = arguments_.end() - 1;
    while (to != start && is_small_word(*(to - 1))) {
      if (!is_one_of((--to)->text, "to|into")) continue;
      CommandWords values = text_from(start, to);
      values.insert(values.begin(), arguments_.back().text);
      add_found(values, options_);
    }
    add_found(text_from(start, arguments_.end()), options_);
  }

  // Gives the arguments to the parameters from `position` on, in every way that has the right form.
  void assign(std::size_t position, LooseArguments rest, const CommandWords& values,
              const CommandWords& options) {
    if (--tries_left_ < 0) return;
    if (rest.empty()) return add_found(values, options);
    if (position == positions_.size()) return assign_to_an_option(rest, values, options);
    const Parameter& parameter = *positions_[position];
    for (const auto& [value, length] : readings_of(parameter, rest)) {
      CommandWords more = values;
      more.push_back(value);
      if (repeats(parameter)) assign(position, rest.subspan(length), more, options);
      if (length < rest.size() || !repeats(parameter)) {
        assign(position + 1, rest.subspan(length), more, options);
      }
    }
    if (!is_required(parameter) && position + 1 == positions_.size()) {
      assign_to_an_option(rest, values, options);
    }
  }

  // `up 5`, `up kraft`, `events orders-0`: the first option that such a value fits.
  void assign_to_an_option(LooseArguments rest, const CommandWords& values, CommandWords options) {
    for (const Parameter& option : command_.parameters) {
      // A stray word is unlikely to be one of these, or to be meant for an option that takes any
      // text.
      if (!is_option(option) || has_form_of(option, "any-text") ||
          is_one_of(option.name, "--via|--timeout|--port|--seed") ||
          (!repeats(option) && std::ranges::count(options, option.name) > 0)) {
        continue;
      }
      const std::vector<Reading> readings = readings_of(option, rest);
      if (readings.empty()) continue;
      options.insert(options.end(), {option.name, readings[0].value});
      return assign(positions_.size(), rest.subspan(readings[0].length), values, options);
    }
  }

  void add_found(const CommandWords& values, const CommandWords& options) {
    CommandWords words = words_of(command_.words);
    const auto append = [&](const CommandWords& more) {
      words.insert(words.end(), more.begin(), more.end());
    };
    if (std::ranges::none_of(values,
                             [](const std::string& value) { return value.starts_with('-'); })) {
      append(values);
      append(options);
    } else {
      append(options);
      append({"--"});
      append(values);
    }
    found_.push_back(std::move(words));
  }

  const Command& command_;
  std::vector<const Parameter*> positions_;
  std::vector<LooseArgument> arguments_;
  CommandWords options_;
  std::vector<CommandWords> found_;
  int tries_left_ = kFittingTriesMax;
};

}  // namespace

std::vector<CommandWords> fittings(const Command& command, const CommandWords& words) {
  return Fitter(command).fit(words);
}

std::string broker_id_in(const std::string& word) {
  const std::size_t digits = word.find_last_not_of("0123456789") + 1;
  std::string number = word.substr(digits);
  std::string name = lower_case(word.substr(0, digits));
  // The classic port of broker N is N9092.
  if (number.size() == 5 && number.ends_with("9092")) return number.substr(0, 1);
  if (name.find_last_of("-_:=") + 1 == name.size() && !name.empty()) name.pop_back();
  const bool is_named = is_one_of(name, "b|broker|kafka|kafka-broker|node|server|controller|id|#");
  return is_named && number.size() <= 3 ? number : "";
}

}  // namespace brokerlab::lab
