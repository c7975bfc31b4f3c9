// Laying out text for a terminal.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

inline constexpr std::size_t kLineWidth = 79;

using Row = std::vector<std::string>;

// Two blanks lie between columns, and no line end follows the last row. Cells may be styled.
[[nodiscard]] std::string format_table(const std::vector<Row>& rows);

// Both count the columns of a terminal. An escape sequence that sets a style fills none.
[[nodiscard]] std::size_t shown_width(std::string_view text);
[[nodiscard]] std::string_view start_that_fits(std::string_view text, std::size_t width_max);

// Breaks the text at blanks to fit `width_max`. Every line but the first begins with `indent`
// blanks.
[[nodiscard]] std::string wrap(std::string_view text, std::size_t indent = 0,
                               std::size_t width_max = kLineWidth);

[[nodiscard]] std::string join(const std::vector<std::string>& parts, std::string_view separator);
// "a", "a or b", "a, b or c"
[[nodiscard]] std::string listed(std::vector<std::string> items, std::string_view conjunction);

}  // namespace brokerlab::lab
