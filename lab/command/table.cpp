#include "lab/command/table.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "brokerd/base/text.h"

namespace brokerlab::lab {

std::size_t shown_width(std::string_view text) {
  std::size_t width = 0;
  bool in_escape = false;
  for (const char byte : text) {
    if (byte == '\x1b') in_escape = true;
    if (!in_escape && (byte & 0xc0) != 0x80) ++width;
    if (byte == 'm') in_escape = false;
  }
  return width;
}

std::string format_table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], shown_width(row[column]));
    }
  }
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += row[column];
      line.append(widths[column] - shown_width(row[column]) + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return join(lines, "\n");
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t width_max) {
  std::string wrapped;
  std::size_t column = 0;
  bool first = true;
  for (const std::string_view word : split(text, ' ')) {
    const std::size_t width = shown_width(word);
    if (column > indent && column + 1 + width > width_max) {
      wrapped += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (!first) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
    column += width;
    first = false;
  }
  return wrapped;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string listed(std::vector<std::string> items, std::string_view conjunction) {
  if (items.size() < 2) return join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return join(items, ", ") + " " + std::string(conjunction) + " " + last;
}

}  // namespace brokerlab::lab
