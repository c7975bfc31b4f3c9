// CLI11 is told of no arguments, because it would read a record such as "[1,2]" as a list of two.
// The arguments are the words that it leaves over.
//
// It is also told only of the options and subcommands that the words mention. To declare one is
// slow, and the simulator parses every line of thousands of scripts.
#include "brokerd/options/options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cctype>

#include "brokerd/base/text.h"

namespace brokerlab {
namespace {

// "-" and a negative number are arguments.
bool looks_like_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' &&
         std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

std::vector<OptionSyntax> options_mentioned(const std::vector<OptionSyntax>& options,
                                            const std::vector<std::string>& words) {
  std::vector<OptionSyntax> mentioned;
  for (const OptionSyntax& option : options) {
    const auto mentions = [&](const std::string& word) {
      return word.starts_with("--") && lower_case(word).starts_with(option.name);
    };
    if (std::ranges::any_of(words, mentions)) mentioned.push_back(option);
  }
  return mentioned;
}

void declare_options(CLI::App& app, const std::vector<OptionSyntax>& options) {
  app.set_help_flag();
  app.allow_extras();
  app.option_defaults()->ignore_case()->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  for (const OptionSyntax& option : options) {
    if (option.placeholder.empty()) {
      app.add_flag(option.name)->disable_flag_override();
    } else {
      app.add_option(option.name)->type_name(option.placeholder);
    }
  }
}

// Gives CLI11 the words before "--". Returns the word at which it gave up, if it did.
std::optional<std::string> parse_until_mark(CLI::App& app, const std::vector<std::string>& words) {
  const auto mark = std::ranges::find(words, "--");
  std::vector<std::string> unread(words.begin(), mark);
  std::ranges::reverse(unread);
  try {
    app.parse(unread);
  } catch (const CLI::ArgumentMismatch&) {
    // No option is required, converted or limited in number, so there is no other kind of error.
    return *(mark - std::ssize(unread) - 1);
  }
  return std::nullopt;
}

// CLI11's own messages use its own terms, such as "flag override", so they are never shown.
std::string describe_misuse(const OptionSyntax& option) {
  if (option.placeholder.empty()) {
    return option.name + " takes no value. To turn it on, write only " + option.name +
           ". To keep it off, leave it out.";
  }
  return option.name + " needs a value after it. Write " + option.name + " " + option.placeholder +
         ".";
}

}  // namespace

SortedWords sort_words(const std::vector<std::string>& words,
                       const std::vector<OptionSyntax>& options) {
  const std::vector<OptionSyntax> mentioned = options_mentioned(options, words);
  CLI::App app;
  declare_options(app, mentioned);
  const std::string misused = lower_case(parse_until_mark(app, words).value_or(""));
  SortedWords sorted;
  for (const OptionSyntax& option : mentioned) {
    const std::vector<std::string>& values = app.get_option(option.name)->results();
    if (!values.empty()) sorted.options[option.name] = values;
    if (misused.substr(0, misused.find('=')) != option.name) continue;
    sorted.error = describe_misuse(option);
    if (!option.placeholder.empty()) sorted.option_without_value = option.name;
  }
  sorted.arguments = app.remaining();
  for (const std::string& word : sorted.arguments) {
    if (looks_like_option(word)) sorted.unknown_options.push_back(word);
  }
  if (const auto mark = std::ranges::find(words, "--"); mark != words.end()) {
    sorted.arguments.insert(sorted.arguments.end(), mark + 1, words.end());
  }
  return sorted;
}

FoundSubcommand find_subcommand(std::vector<std::string> words,
                                const std::vector<std::string_view>& names,
                                const std::vector<OptionSyntax>& options) {
  for (std::string& word : words) {
    word = word == "++" ? "+" : lower_case(word);  // For CLI11, "++" ends a subcommand.
  }
  const std::vector<OptionSyntax> mentioned = options_mentioned(options, words);
  CLI::App root;
  declare_options(*root.require_subcommand(0, 1), mentioned);
  std::map<std::string_view, CLI::App*> declared;
  for (const std::string_view name : names) {
    CLI::App* parent = &root;
    for (const std::string_view word : split(name, ' ')) {
      if (std::ranges::find(words, word) == words.end()) break;
      CLI::App*& app = declared[std::string_view(name.begin(), word.end())];
      if (app == nullptr) {
        app = parent->add_subcommand(std::string(word))->require_subcommand(0, 1);
        declare_options(*app, mentioned);
      }
      parent = app;
    }
  }
  (void)parse_until_mark(root, words);  // sort_words reports a mistake in the options.

  FoundSubcommand found;
  for (const CLI::App* app = &root;;) {
    for (const std::string& word : app->remaining()) {
      if (!word.starts_with('-')) return {found.name, word};
    }
    if (app->get_subcommands().empty()) return found;
    app = app->get_subcommands().front();
    found.name += (found.name.empty() ? "" : " ") + app->get_name();
  }
}

}  // namespace brokerlab
