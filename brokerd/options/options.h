// Sorts the words of a command line into subcommands, options and arguments, with the library
// CLI11. brokerd, ctl, scripts and completion all read options here. Names may be typed in any
// case.
//
// The header of CLI11 takes many seconds to compile, so only options.cpp includes it.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab {

struct OptionSyntax {
  std::string name;         // Such as "--count".
  std::string placeholder;  // Such as "N". It is empty for a flag, which takes no value.
};

struct SortedWords {
  // The values of each option that was typed. A flag has one entry for each time that it was typed.
  std::map<std::string, std::vector<std::string>> options;
  // All the other words, in their order. Every word after "--" is an argument.
  std::vector<std::string> arguments;
  std::vector<std::string> unknown_options;  // Those arguments that look like options.
  // Why the words could not be read to their end, in sentences for the user.
  std::optional<std::string> error;
  std::optional<std::string> option_without_value;  // Set if that is the cause of the error.
};

[[nodiscard]] SortedWords sort_words(const std::vector<std::string>& words,
                                     const std::vector<OptionSyntax>& options);

struct FoundSubcommand {
  std::string name;  // Such as "topic create". It may be incomplete, such as "topic", or empty.
  std::optional<std::string> next_word;  // The first argument after the name, in lower case.
};

// Each of `names` is one or more words. `options` may stand before, between and after those words.
[[nodiscard]] FoundSubcommand find_subcommand(std::vector<std::string> words,
                                              const std::vector<std::string_view>& names,
                                              const std::vector<OptionSyntax>& options);

}  // namespace brokerlab
