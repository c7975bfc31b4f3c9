// Turns words into a command with checked arguments, for the command line and for scripts alike.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/options/options.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// This character stands for a value that a script learns only as it runs. A word that contains it
// passes every check. No command line can contain it.
inline constexpr char kValueToCome = '\0';

struct Invocation {
  const Command* command = nullptr;
  Arguments arguments;
  bool json = false;
  std::optional<std::string> lab;
  std::optional<std::string> help;  // The page that was asked for. There is then no command.
};

// `words` come after "ctl". Throws BadUsage. `other_words` may be suggested in addition to the
// commands.
[[nodiscard]] Invocation parse_command(std::vector<std::string> words,
                                       const std::vector<std::string>& other_words = {});

// The options that every command takes, and those that only this command takes.
[[nodiscard]] const std::vector<OptionSyntax>& common_options();
[[nodiscard]] std::vector<OptionSyntax> options_of(const Command& command);

// The one spelling in which commands get a value, and in which two values are compared.
[[nodiscard]] std::string usual_spelling(const Parameter& parameter, const std::string& value);

[[nodiscard]] bool starts_a_command(const std::string& word);

}  // namespace brokerlab::lab
