// A console that nobody watches.
#pragma once
#include <functional>
#include <string>

#include "lab/command/console.h"

namespace brokerlab::lab {

// Keeps what a command says, with no colour.
class CapturingConsole : public Console {
 public:
  explicit CapturingConsole(std::function<bool()> cancelled = [] { return false; })
      : cancelled_(std::move(cancelled)) {}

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

}  // namespace brokerlab::lab
