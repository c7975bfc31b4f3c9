#include "lab/command/table.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/base/unicode.h"

namespace brokerlab::lab {

namespace {

// Removes the first character, or the first escape sequence that sets a style. Returns its width.
std::size_t take_shown(std::string_view& text) {
  if (text[0] != '\x1b') return take_character(text).columns();
  text.remove_prefix(std::min(text.find('m'), text.size() - 1) + 1);
  return 0;
}

}  // namespace

std::size_t shown_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_shown(text);
  return width;
}

std::string_view start_that_fits(std::string_view text, std::size_t width_max) {
  std::size_t width = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t size = text.size() - rest.size();
    width += take_shown(rest);
    if (width > width_max) return text.substr(0, size);
  }
  return text;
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
