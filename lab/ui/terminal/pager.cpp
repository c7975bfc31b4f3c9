#include "lab/ui/terminal/pager.h"

#include <algorithm>
#include <utility>

#include "brokerd/base/text.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// For a prompt and its reply, or for the last words of `ctl` and the prompt of the user's shell.
constexpr std::size_t kRowsBelowPage = 4;
constexpr std::size_t kTabColumns = 8;

// The terminal breaks a line that is too wide.
std::size_t rows_on_screen(std::string_view text, std::size_t columns) {
  std::size_t rows = 0;
  for (const std::string_view line : split(text, '\n')) {
    std::size_t width = 0;
    std::size_t next_stop = 0;
    for (const std::string_view cell : split(line, '\t')) {
      width = next_stop + shown_width(cell);
      next_stop = (width / kTabColumns + 1) * kTabColumns;
    }
    rows += std::max<std::size_t>(1, (width + columns - 1) / columns);
  }
  return std::max<std::size_t>(rows, 1);
}

}  // namespace

Pager::Pager(Console& console, std::function<ScreenSize()> size)
    : console_(console), size_(std::move(size)) {}

Pager::~Pager() {
  if (console_.interrupted()) return;
  for (const Piece& piece : held_) print(piece);
}

void Pager::turn_page() {
  rows_used_ = 0;
  print_what_fits();
}

void Pager::emit(const Output& item) {
  if (!is_on()) return console_.emit(item);
  add(item.text, false);
}

void Pager::note(std::string_view message) {
  if (!is_on()) return console_.note(message);
  add(message, true);
}

void Pager::add(std::string_view text, bool is_note) {
  const ScreenSize size = size_();
  if (rows_on_screen(text, size.columns) + kRowsBelowPage <= size.rows) {
    held_.push_back({std::string(text), is_note});
  } else {
    for (const std::string_view line : split(text, '\n'))
      held_.push_back({std::string(line), is_note});
  }
  print_what_fits();
}

void Pager::print_what_fits() {
  for (; !held_.empty(); held_.pop_front()) {
    const ScreenSize size = size_();
    const std::size_t rows = rows_on_screen(held_.front().text, size.columns);
    if (!page_is_empty() && rows_used_ + rows + kRowsBelowPage > size.rows) return;
    rows_used_ += rows;
    print(held_.front());
  }
}

void Pager::print(const Piece& piece) {
  if (piece.is_note) return console_.note(piece.text);
  console_.emit({piece.text});
}

}  // namespace brokerlab::lab
