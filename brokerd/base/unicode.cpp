#include "brokerd/base/unicode.h"

#include <utf8proc.h>

#include <array>
#include <cassert>

namespace brokerlab {

bool Character::is_control() const {
  return code && utf8proc_category(static_cast<utf8proc_int32_t>(*code)) == UTF8PROC_CATEGORY_CC;
}

std::size_t Character::columns() const {
  if (!code || is_control()) return 1;
  return utf8proc_charwidth(static_cast<utf8proc_int32_t>(*code));
}

Character take_character(std::string_view& text) {
  assert(!text.empty());
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  const Character character =
      size > 0 ? Character{text.substr(0, size), code} : Character{text.substr(0, 1)};
  text.remove_prefix(character.bytes.size());
  return character;
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); take_character(text)) ++count;
  return count;
}

std::string_view whole_characters(std::string_view text, std::size_t bytes_max) {
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t next = take_character(rest).bytes.size();
    if (size + next > bytes_max) break;
    size += next;
  }
  return text.substr(0, size);
}

std::string to_utf8(char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  return {bytes.begin(), bytes.begin() + size};
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\ufeff";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace brokerlab
