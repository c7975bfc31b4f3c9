// The characters of UTF-8 text, by the library utf8proc.
#pragma once
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace brokerlab {

inline constexpr char32_t kReplacementCharacter = 0xfffd;

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  // Nothing if `bytes` is a single byte that is not valid UTF-8.

  [[nodiscard]] bool is_control() const;
  // How many columns of a terminal it fills: 2 for a Chinese character, and 0 for an accent.
  [[nodiscard]] std::size_t columns() const;
};

// Removes the first character from `text`, which must not be empty.
Character take_character(std::string_view& text);

[[nodiscard]] std::size_t count_characters(std::string_view text);
// The longest start of `text` that has at most `bytes_max` bytes and ends between two characters.
[[nodiscard]] std::string_view whole_characters(std::string_view text, std::size_t bytes_max);

[[nodiscard]] std::string to_utf8(char32_t code);
// Some editors on Windows put this mark at the start of a file.
[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);

}  // namespace brokerlab
