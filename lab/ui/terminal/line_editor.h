// A prompt with editing, history and completion, from libedit.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace brokerlab::lab {

class LineEditor {
 public:
  // Gets the line up to the cursor, and returns the words that its last word could become.
  using Completer = std::function<std::vector<std::string>(const std::string&)>;

  // History is kept in that file, if one is named and can be written.
  LineEditor(std::string history_file, Completer completer);
  ~LineEditor();

  // "" after a signal, such as Ctrl-C. Nothing at the end of the input.
  [[nodiscard]] std::optional<std::string> read_line(const std::string& prompt);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brokerlab::lab
