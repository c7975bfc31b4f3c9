// One command that a key or a click stands for, run on a thread other than the main one.
#pragma once
#include <functional>
#include <string>

#include "lab/command/console.h"

namespace brokerlab::lab {

// Keeps what a command says, with no colour.
class CapturingConsole : public Console {
 public:
  explicit CapturingConsole(std::function<bool()> cancelled) : cancelled_(std::move(cancelled)) {}

  void emit(const Output& item) override { note(item.text); }
  void note(std::string_view message) override {
    if (!message.empty()) text_.append(text_.empty() ? "" : "\n").append(message);
  }
  void progress(std::string_view /*message*/) override {}
  [[nodiscard]] std::string styled(Style /*style*/, std::string_view text) const override {
    return std::string(text);
  }
  [[nodiscard]] bool interrupted() const override { return cancelled_(); }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::function<bool()> cancelled_;
  std::string text_;
};

struct LineResult {
  bool done = false;
  std::string text;  // What it printed, or why it failed.
};

// Only a command that acts on this lab's cluster or clock, and `why`: none that touches a file of
// the user's or never ends. The processes of a `throwaway` lab end with the calling thread.
[[nodiscard]] LineResult run_single_line(const std::string& folder, bool throwaway,
                                         const std::string& line, std::function<bool()> cancelled);

}  // namespace brokerlab::lab
