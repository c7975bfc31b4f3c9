#include "brokerd/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdlib>

#include "brokerd/base/unicode.h"

namespace brokerlab {
namespace {

// Unicode's Bidi_Control characters, and its separators of lines and paragraphs.
bool rearranges_text(const Character& character) {
  const char32_t code = character.code.value_or(0);
  return code == 0x061c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

bool is_unprintable(const Character& character) {
  return !character.code || character.is_control() || rearranges_text(character);
}

// `must_escape` is not asked about the printable characters of ASCII, which most text is made of.
std::string with_hex_escapes(std::string_view text, bool (*must_escape)(const Character&)) {
  const auto is_printable_ascii = [](char byte) { return byte >= ' ' && byte <= '~'; };
  std::string shown;
  while (true) {
    const auto plain = std::ranges::find_if_not(text, is_printable_ascii) - text.begin();
    shown += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return shown;
    const Character character = take_character(text);
    if (!must_escape(character)) {
      shown += character.bytes;
      continue;
    }
    for (const char byte : character.bytes) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
}

// An insertion, a deletion, a replacement and a swap of two neighbours each count as 1.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> two_back(to.size() + 1);
  std::vector<std::size_t> previous(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  for (std::size_t j = 0; j <= to.size(); ++j) row[j] = j;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_back.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({replace, previous[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_back[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n\f";
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

// Emscripten's library has no std::from_chars for a double.
std::optional<double> parse_decimal(std::string_view text) {
  // strtod would also take blanks or a plus sign in front, and hexadecimal numbers.
  if (text.empty() || text.find_first_of(" \t\n\v\f\r+") == 0 ||
      text.find_first_of("xX") != std::string_view::npos)
    return std::nullopt;
  const std::string terminated(text);
  char* stop = nullptr;
  errno = 0;
  const double value = std::strtod(terminated.c_str(), &stop);
  if (errno != 0 || stop != terminated.c_str() + terminated.size()) return std::nullopt;
  return value;
}

std::string printable(std::string_view text) { return with_hex_escapes(text, is_unprintable); }

std::string in_plain_order(std::string_view text) {
  return with_hex_escapes(text, rearranges_text);
}

std::optional<std::string> closest(std::string_view typed,
                                   const std::vector<std::string>& candidates) {
  std::optional<std::string> best;
  std::size_t distance_max = std::clamp<std::size_t>(typed.size() / 3, 1, 3);
  for (const std::string& candidate : candidates) {
    if (typed.size() > candidate.size() + distance_max) continue;
    const std::size_t distance = edit_distance(lower_case(typed), lower_case(candidate));
    if (distance > distance_max) continue;
    if (distance == 0) return candidate;
    best = candidate;
    distance_max = distance - 1;
  }
  return best;
}

}  // namespace brokerlab
