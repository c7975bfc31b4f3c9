// A pasted line, seen from one program in it. We do not know all of that program's options, so we
// look only for those that we can translate, and remember which were left.
#pragma once
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lab/command/advice/advice.h"

namespace brokerlab::lab {

class ToolLine {
 public:
  ToolLine(const CommandWords& words, std::size_t at);  // `words[at]` is the program.

  // In lower case, without its folder and without ".sh" or ".bat".
  [[nodiscard]] const std::string& tool() const { return tool_; }
  [[nodiscard]] const CommandWords& before() const { return before_; }
  // The words after the program, up to a pipe, a redirection or the next command.
  [[nodiscard]] const CommandWords& words() const { return words_; }

  // `names` is a list such as "--topic|-t". Case matters. These three mark the option as used.
  bool has(std::string_view names);
  std::vector<std::string> values(std::string_view names);
  std::string value(std::string_view names);  // The last one, or "".

  // Adds `option` and the value to `command`, for each value that one of `names` has.
  void carry_over(std::string_view names, const char* option, CommandWords& command);

  [[nodiscard]] std::vector<std::string> unused_options() const;  // In quotes, for a message.

 private:
  std::string tool_;
  CommandWords before_;
  CommandWords words_;
  std::set<std::size_t> used_;
};

}  // namespace brokerlab::lab
