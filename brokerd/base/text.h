// Small jobs on text that people typed or that another program sent.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
// The whole text as a decimal number.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);
[[nodiscard]] std::optional<double> parse_decimal(std::string_view text);

// With control characters and broken UTF-8 written as \xNN, so that a terminal only shows it.
[[nodiscard]] std::string printable(std::string_view text);
// The same, but only for the characters that rearrange the text around them, such as U+202E.
[[nodiscard]] std::string in_plain_order(std::string_view text);

// The candidate that `typed` is probably a typing error for.
[[nodiscard]] std::optional<std::string> closest(std::string_view typed,
                                                 const std::vector<std::string>& candidates);

}  // namespace brokerlab
