#include "brokerd/config/properties.h"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>
#include <vector>

#include "brokerd/base/text.h"
#include "brokerd/base/unicode.h"

namespace brokerlab {
namespace {

// A line may end with LF, CRLF or CR.
std::vector<std::string_view> physical_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::string_view line : split(text, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    for (const std::string_view part : split(line, '\r')) lines.push_back(part);
  }
  return lines;
}

// Text pasted from a web page or a slide has no-break spaces where blanks were meant.
std::string with_plain_blanks(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find("\xc2\xa0")) != std::string_view::npos;) {
    plain.append(text.substr(0, at)) += ' ';
    text.remove_prefix(at + 2);
  }
  return plain.append(text);
}

bool is_continued(std::string_view line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

std::string unescape(std::string_view text, std::size_t line_number) {
  constexpr std::string_view kLetters = "tnrf";
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
    } else if (text[++i] == 'u') {
      const std::string_view digits = text.substr(i + 1, 4);
      unsigned code = 0;
      const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
      if (parsed.ptr - digits.data() != 4) {
        throw std::runtime_error(fmt::format(
            "line {}: \\u needs four hex digits. For a plain backslash, write two.", line_number));
      }
      plain += to_utf8(code);
      i += digits.size();
    } else {
      const std::size_t letter = kLetters.find(text[i]);
      plain += letter == std::string_view::npos ? text[i] : "\t\n\r\f"[letter];
    }
  }
  return plain;
}

// Blanks at either end, no-break spaces and control characters would not be read back as they are.
std::string escape(std::string_view plain) {
  std::string text;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const auto letter = static_cast<unsigned char>(plain[i]);
    if (plain.substr(i).starts_with("\xc2\xa0")) {
      text += "\\u00a0";
      ++i;
    } else if (letter == '\\' || letter == '\n' || letter == '\r') {
      text += {'\\', letter == '\\' ? '\\' : letter == '\n' ? 'n' : 'r'};
    } else if (letter < ' ' || (letter == ' ' && (i == 0 || i + 1 == plain.size()))) {
      text += fmt::format("\\u{:04x}", unsigned{letter});
    } else {
      text += plain[i];
    }
  }
  return text;
}

PropertyLine split_property(std::string_view line, std::size_t number) {
  const std::size_t key_end = std::min(line.find_first_of("=: \t\f"), line.size());
  std::string_view value = trim(line.substr(key_end));
  const bool has_equals_sign = value.starts_with('=');
  if (has_equals_sign || value.starts_with(':')) value = trim(value.substr(1));
  return {number, std::string(line.substr(0, key_end)), unescape(value, number), has_equals_sign};
}

}  // namespace

std::vector<PropertyLine> property_lines(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw std::runtime_error("it is not plain text; perhaps it is UTF-16. Save it as UTF-8.");
  }
  const std::string plain = with_plain_blanks(without_byte_order_mark(text));
  std::vector<PropertyLine> lines;
  std::string joined;
  std::size_t first_number = 0;
  std::size_t line_number = 0;
  for (const std::string_view physical : physical_lines(plain)) {
    ++line_number;
    const std::string_view line = trim(physical);
    if (joined.empty() && (line.empty() || line[0] == '#' || line[0] == '!')) continue;
    if (joined.empty()) first_number = line_number;
    joined += line;
    if (is_continued(line)) {
      joined.pop_back();
      continue;
    }
    lines.push_back(split_property(joined, first_number));
    joined.clear();
  }
  if (!joined.empty()) lines.push_back(split_property(joined, first_number));
  return lines;
}

Properties parse_properties(std::string_view text) {
  Properties properties;
  for (PropertyLine& line : property_lines(text)) {
    if (line.key.empty()) {
      throw std::runtime_error(
          fmt::format("line {}: there is no key. Write KEY=VALUE.", line.number));
    }
    properties[lower_case(line.key)] = std::move(line.value);
  }
  return properties;
}

std::string format_properties(const Properties& properties) {
  std::string text;
  for (const auto& [key, value] : properties) {
    text += key + '=' + escape(value) + '\n';
  }
  return text;
}

}  // namespace brokerlab
