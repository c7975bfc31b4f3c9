// A console that prints one screen at a time, so that no text scrolls away unread. It never waits:
// it holds back what does not fit, and its owner turns the page when the reader has replied.
#pragma once
#include <cstddef>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "lab/command/console.h"
#include "lab/ui/terminal/screen.h"

namespace brokerlab::lab {

class Pager : public Console {
 public:
  // With an empty `size`, everything is printed at once.
  Pager(Console& console, std::function<ScreenSize()> size);
  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;
  ~Pager() override;  // Prints what is left, such as the last output of a script that has failed.

  [[nodiscard]] bool is_on() const { return size_ != nullptr; }
  [[nodiscard]] bool holds_text_back() const { return !held_.empty(); }
  [[nodiscard]] bool page_is_empty() const { return rows_used_ == 0; }
  void turn_page();

  // A text stays on one page, unless it is longer than a page.
  void emit(const Output& item) override;
  void note(std::string_view message) override;
  void progress(std::string_view message) override { console_.progress(message); }
  [[nodiscard]] std::string styled(Style style, std::string_view text) const override {
    return console_.styled(style, text);
  }
  [[nodiscard]] bool interrupted() const override { return console_.interrupted(); }

 private:
  struct Piece {
    std::string text;
    bool is_note = false;
  };

  void add(std::string_view text, bool is_note);
  void print_what_fits();
  void print(const Piece& piece);

  Console& console_;
  std::function<ScreenSize()> size_;
  std::deque<Piece> held_;
  std::size_t rows_used_ = 0;
};

}  // namespace brokerlab::lab
