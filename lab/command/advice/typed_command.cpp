#include "lab/command/advice/typed_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "brokerd/base/text.h"
#include "lab/command/advice/fitting.h"
#include "lab/command/advice/phrases.h"
#include "lab/command/advice/tools.h"
#include "lab/command/help.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// A longer line gets only the parser's error.
constexpr std::size_t kAdvisedWordsMax = 100;

// The shell and the script language both read this back as the same word.
std::string quoted_for_typing(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_.,:/=@%+-").find(static_cast<char>(letter)) != std::string::npos;
  };
  if (!word.empty() && word[0] != '=' && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\"'\"'" : std::string(1, letter);
  return quoted + "'";
}

std::string line_to_type(const CommandWords& words) {
  std::string line = "ctl";
  for (const std::string& word : words) line += " " + quoted_for_typing(word);
  return line;
}

// A word with a control character could not be shown as it is, so it is never suggested.
bool is_valid_in(const TypingPlace& place, const CommandWords& words) {
  const auto can_be_shown = [](const std::string& word) { return printable(word) == word; };
  if (words.empty() || !std::ranges::all_of(words, can_be_shown)) return false;
  try {
    const Invocation invocation = parse_command(words);
    if (invocation.command == nullptr) return !place.is_script;
    if (invocation.command->words == "course" && invocation.arguments.text("ACTION") == "start") {
      const std::string& name = invocation.arguments.text("WORD");
      const bool is_item = place.is_course_item && place.is_course_item(name);
      if (!is_item && !lower_case(name).ends_with(".lab")) return false;
    }
    return !place.is_script || !invocation.command->traits.takes_over;
  } catch (const BadUsage&) {
    return false;
  }
}

// Removes --lab DIR and --json from `words`, and returns them. A suggestion must keep them, or it
// would act on another lab.
CommandWords take_common_options(CommandWords& words) {
  CommandWords common;
  for (auto word = words.begin(); word != words.end() && *word != "--";) {
    const std::string name = lower_case(*word);
    const bool has_value = name == "--lab" && word + 1 != words.end();
    if (!has_value && name != "--json" && !name.starts_with("--lab=")) {
      ++word;
      continue;
    }
    const auto end = word + (has_value ? 2 : 1);
    common.insert(common.end(), word, end);
    word = words.erase(word, end);
  }
  return common;
}

bool take_request_for_help(CommandWords& words) {
  const auto asks = [](const std::string& word) {
    return is_one_of(word, "--help|-help|-h|-?|?|help|man");
  };
  if (words.size() < 2) return false;
  if (asks(words.back())) {
    words.pop_back();
    return true;
  }
  if (!asks(words.front())) return false;
  words.erase(words.begin());
  return true;
}

class Adviser {
 public:
  Adviser(CommandWords words, const TypingPlace& place)
      : place_(place), words_(std::move(words)), common_(take_common_options(words_)) {}

  // The whole message, or nothing if we have no better one than the parser's.
  std::optional<std::string> message(const std::string& error) {
    bool had_extra_start = false;
    while (words_.size() > 1 && is_one_of(words_[0], "ctl|./ctl|$|ctl>|brokerlab|sudo|please")) {
      words_.erase(words_.begin());
      had_extra_start = true;
    }
    if (words_.empty()) return std::nullopt;
    if (const std::optional<ToolAdvice> tool = advice_for_tool(words_)) {
      if (!accept(tool->advice)) accept_example(tool->advice);
      return tool->headline + text_.value_or("");
    }
    if (!had_extra_start || !accept({words_})) {
      find_advice(error.find("Did you mean '--") != std::string::npos);
    }
    if (!text_) return std::nullopt;
    std::string headline = error.substr(0, error.find('\n'));
    // The parser's own guess and its general advice would contradict ours.
    for (const char* const ending : {" Did you mean '", " They are listed by:"}) {
      const std::size_t start = headline.rfind(ending);
      if (start != std::string::npos && start > 0 && headline[start - 1] == '.')
        headline.resize(start);
    }
    return (place_.is_script ? headline : wrap(headline)) + *text_;
  }

 private:
  bool accept(const Advice& advice, const char* lead = "Try") {
    if (!is_valid_in(place_, advice.command)) return false;
    CommandWords words = advice.command;
    words.insert(std::ranges::find(words, "--"), common_.begin(), common_.end());
    if (!is_valid_in(place_, words)) return false;
    text_ = fmt::format("{}{}\n{}: {}", advice.remark.empty() ? "" : "\n", wrap(advice.remark),
                        lead, line_to_type(words));
    return true;
  }

  // We know the command, but not what its arguments should be.
  bool accept_example(const Advice& advice) {
    const Command* const command = command_at_start(advice.command);
    return command != nullptr && accept({words_of(command->example), advice.remark}, "For example");
  }

  bool accept_a_fitting(const Advice& advice) {
    const Command* const command = command_at_start(advice.command);
    if (command == nullptr) return accept(advice);
    const auto rest = advice.command.begin() + std::ssize(words_of(command->words));
    if (wants_help_) return accept({words_of(command->words + " --help")});
    return std::ranges::any_of(fittings(*command, {rest, advice.command.end()}),
                               [&](const CommandWords& words) {
                                 return accept({words, advice.remark});
                               });
  }

  // `--student Ann Lee`, `--assignment 1 2 3`, `course use my lessons`
  bool accept_joined_value() {
    const auto is_an_option = [](const std::string& word) { return word.starts_with('-'); };
    for (std::size_t first = 2; first < words_.size(); ++first) {
      const std::string before = lower_case(words_[first - 1]);
      const bool is_assignment = before == "--assignment";
      const bool takes_a_name = is_one_of(before, "--student|--from|--group") ||
                                (first == 2 && is_one_of(words_[0], "course") && before == "use");
      if ((!is_assignment && !takes_a_name) || is_an_option(words_[first])) continue;
      CommandWords words = words_;
      while (first + 1 < words.size() && !is_an_option(words[first + 1])) {
        std::string& value = words[first];
        const bool has_mark = value.ends_with(',') || value.ends_with(':');
        if (!is_assignment || !has_mark) value += is_assignment ? ':' : ' ';
        value += words[first + 1];
        words.erase(words.begin() + static_cast<std::ptrdiff_t>(first) + 1);
        if (accept({words, is_assignment ? "Put colons between the replicas of one partition, and "
                                           "commas between partitions."
                                         : "A name with a blank in it needs quotes."}))
          return true;
      }
    }
    return false;
  }

  // `ctl failover`, `ctl course lose a write`, `ctl play mine.lab`
  bool accept_course_item() {
    CommandWords name;
    auto word = std::ranges::find_if_not(words_, [](const std::string& each) {
      return is_one_of(each, "course|start|run|play|open|take|begin|do|the|lesson|challenge");
    });
    for (; word != words_.end() && !word->starts_with('-'); ++word) name.push_back(*word);
    if (name.empty()) return false;
    CommandWords words = {"course", "start", join(name, "-")};
    words.insert(words.end(), word, words_.end());
    if ((name.size() == 1 || !words[2].ends_with(".lab")) && accept({words})) return true;
    return is_one_of(words_[0], "course") && name.size() == 1 &&
           name[0].find('/') != std::string::npos && accept({{"course", "use", name[0]}});
  }

  // `what is a high watermark`, `explain isr`
  bool accept_term() {
    const auto start = std::ranges::find_if_not(words_, [](const std::string& word) {
      return is_one_of(word, "what|whats|what's|explain|define|is|are|a|an|the");
    });
    std::string term = join({start, words_.end()}, " ");
    if (term.ends_with('?')) term.pop_back();
    if (!place_.is_term || !place_.is_term(term)) return false;
    return accept({words_of("glossary " + term)});
  }

  // If the parser has corrected the spelling of an option, the command itself was the right one.
  void find_advice(bool has_misspelled_option) {
    wants_help_ = take_request_for_help(words_);
    if (wants_help_ && words_.size() == 1 && accept({{words_[0], "--help"}})) return;
    if ((wants_help_ || is_one_of(words_[0], "what|whats|what's|explain|define")) && accept_term())
      return;
    // A fitting would drop the "my" of `course use my lessons`.
    if (is_one_of(words_[0], "course") && accept_joined_value()) return;
    const Command* const typed = command_at_start(words_);
    if (typed != nullptr &&
        (accept_a_fitting({words_}) || has_misspelled_option || accept_joined_value()))
      return;
    const std::vector<Advice> meanings = meanings_of(words_, place_.other_words);
    for (const Advice& meaning : meanings) {
      if (accept_a_fitting(meaning)) return;
    }
    // For a command that exists, the parser's error already says what must follow it.
    if (accept_course_item() || starts_a_command(words_[0]) || accept_term()) return;
    for (const Advice& meaning : meanings) {
      if (accept_example(meaning)) return;
    }
  }

  const TypingPlace& place_;
  CommandWords words_;
  CommandWords common_;
  bool wants_help_ = false;
  std::optional<std::string> text_;  // The lines below the headline, each after a line end.
};

}  // namespace

Invocation parse_typed_command(const CommandWords& words, const TypingPlace& place) {
  try {
    return parse_command(words, place.other_words);
  } catch (const BadUsage& error) {
    if (words.size() > kAdvisedWordsMax) throw;
    const std::optional<std::string> message = Adviser(words, place).message(error.what());
    if (!message) throw;
    throw BadUsage(*message);
  }
}

bool is_line_of_a_tool(const CommandWords& words) { return advice_for_tool(words).has_value(); }

std::string advice_for_missing_topic(const Invocation& invocation,
                                     const std::vector<std::string>& topics) {
  const Command& command = *invocation.command;
  const Arguments& arguments = invocation.arguments;
  const auto exists = [&](const Arguments& given) {
    return !given.has("TOPIC") || std::ranges::count(topics, given.text("TOPIC")) > 0;
  };
  if (exists(arguments)) return "";
  CommandWords typed;
  for (const Parameter& parameter : command.parameters) {
    if (!arguments.has(parameter.name)) continue;
    for (const std::string& value : arguments.all(parameter.name)) {
      if (is_option(parameter)) typed.push_back(parameter.name);
      if (!is_option(parameter) || !parameter.type.placeholder.empty()) typed.push_back(value);
    }
  }
  if (typed.size() > kAdvisedWordsMax) return "";
  for (CommandWords words : fittings(command, typed)) {
    if (invocation.lab) words.insert(std::ranges::find(words, "--"), {"--lab", *invocation.lab});
    if (is_valid_in({}, words) && exists(parse_command(words).arguments)) {
      return "\nTry: " + line_to_type(words);
    }
  }
  return "";
}

}  // namespace brokerlab::lab
