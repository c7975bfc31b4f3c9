// Parses a command that a person has typed. If it is wrong, the error names the command that was
// probably meant: for other words, another order of words, or a pasted line of another program.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "lab/command/advice/advice.h"
#include "lab/command/parser.h"

namespace brokerlab::lab {

// Where the words were typed.
struct TypingPlace {
  std::vector<std::string> other_words;  // Those that begin a line there, and are no commands.
  bool is_script = false;                // Only a command that a script may run is suggested.
  // These two may be empty. The second knows the words of the glossary.
  std::function<bool(const std::string&)> is_course_item;
  std::function<bool(const std::string&)> is_term;
};

// As `parse_command`. The last line of its error may be "Try: ctl ..." or "For example: ctl ...".
// That line is a valid command, and it means the same in bash, in `ctl shell` and in a script.
[[nodiscard]] Invocation parse_typed_command(const CommandWords& words, const TypingPlace& place);

// True if the words are a line for one of Kafka's tools, or for iptables, Docker and the like.
[[nodiscard]] bool is_line_of_a_tool(const CommandWords& words);

// For valid words in which a small word was taken for the topic, as in `produce to orders hello`.
// It is a line "Try: ctl ..." with a line end in front, or "" if no other reading names one of
// `topics`.
[[nodiscard]] std::string advice_for_missing_topic(const Invocation& invocation,
                                                   const std::vector<std::string>& topics);

}  // namespace brokerlab::lab
