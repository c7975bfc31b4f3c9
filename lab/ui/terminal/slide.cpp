#include "lab/ui/terminal/slide.h"

#include <algorithm>

#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// The story keeps the width of ctl's tables. Where that leaves no room, the state goes on top.
constexpr std::size_t kStateWidth = 38;
constexpr std::string_view kDivider = " | ";
constexpr std::size_t kBarRows = 2;

void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

Lines fit_block(const std::string& text, std::size_t width) {
  return text.empty() ? Lines() : fit_lines(text, width);
}

void limit_rows(Lines& lines, std::size_t rows) {
  if (lines.size() <= rows) return;
  lines.resize(rows);
  if (rows > 0) lines.back() = "... `status` in the shell has more";
}

}  // namespace

Slide::Slide(ScreenSize size,
             const std::function<std::optional<StatusPanel>(std::size_t, std::size_t)>& state)
    : size_(size) {
  const std::size_t rows = size.rows - kBarRows;
  if (is_wide()) {
    const std::size_t width = size.columns - kLineWidth - kDivider.size();
    const std::optional<StatusPanel> panel = state(width, std::max<std::size_t>(rows / 5, 1));
    if (!panel) return;
    for (const std::string& block : {panel->brokers, panel->partitions, panel->remarks}) {
      if (!block.empty()) append(state_, fit_lines("\n" + block, width));
    }
    limit_rows(state_, rows);
    return;
  }
  const std::optional<StatusPanel> panel = state(size.columns, std::max<std::size_t>(rows / 7, 1));
  if (!panel) return;
  if (size.columns >= 2 * kStateWidth) {
    state_ = beside(fit_block(panel->brokers, kStateWidth), kStateWidth, "",
                    fit_block(panel->partitions, size.columns - kStateWidth));
  } else {
    state_ = fit_block(panel->brokers, size.columns);
    append(state_, fit_block(panel->partitions, size.columns));
  }
  append(state_, fit_block(panel->remarks, size.columns));
  limit_rows(state_, rows / 2);
  state_.emplace_back(size.columns, '-');
}

bool Slide::is_wide() const { return size_.columns >= kLineWidth + kDivider.size() + kStateWidth; }

std::size_t Slide::story_width() const { return std::min(kLineWidth, size_.columns); }

std::size_t Slide::story_rows() const {
  return size_.rows - kBarRows - (is_wide() || state_.empty() ? 1 : state_.size());
}

std::string Slide::bar(std::string_view left, std::string_view right) const {
  const std::size_t room = size_.columns - std::min(shown_width(right) + 2, size_.columns - 1);
  return in_reverse(beside({" " + fit_lines(left, room - 1)[0]}, room + 1, right, {})[0] + " ");
}

Lines Slide::lines(std::string_view title, std::string_view clock, Lines story,
                   std::string_view footer) const {
  story.resize(story_rows());
  if (is_wide() || state_.empty()) story.insert(story.begin(), "");
  Lines lines = {bar(title, clock)};
  if (is_wide()) {
    append(lines, beside(story, kLineWidth, kDivider, state_));
  } else {
    append(lines, state_);
    append(lines, story);
  }
  lines.push_back(bar(footer, ""));
  return lines;
}

}  // namespace brokerlab::lab
