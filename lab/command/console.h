// Where a command's output goes: a terminal, a script's transcript or a page.
#pragma once
#include <string>
#include <string_view>

#include "lab/command/json.h"

namespace brokerlab::lab {

// What a command has to show, in both forms. The text is printed as it is, so whatever came from a
// user or a broker goes through `printable` first.
struct Output {
  std::string text;  // With no line end after the last line. If empty, nothing is printed.
  Json json;
  // Set by a command that has already sent all it had through Console::emit.
  bool streamed = false;
};

enum class Style { kStrong, kFaint, kGood, kWarning, kBad };

class Console {
 public:
  virtual ~Console() = default;

  // One item of a stream: a line of text, even an empty one, or a line of JSON.
  virtual void emit(const Output& item) = 0;
  // A message that is not part of the result. A terminal gets it on stderr.
  virtual void note(std::string_view message) = 0;
  // What the command is waiting for. It replaces the last such message, and "" removes it. Call it
  // as often as you like: where a line cannot be redrawn, few are printed.
  virtual void progress(std::string_view message) = 0;
  // The text in colour if colour is wanted, and otherwise unchanged.
  [[nodiscard]] virtual std::string styled(Style style, std::string_view text) const = 0;
  // The user has pressed Ctrl-C, or whoever read the output has gone.
  [[nodiscard]] virtual bool interrupted() const = 0;
};

}  // namespace brokerlab::lab
