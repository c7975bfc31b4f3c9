// Java's properties format, in which server.properties and meta.properties are written.
#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab {

using Properties = std::map<std::string, std::string>;

inline constexpr std::size_t kPropertiesBytesMax = std::size_t{1} << 20;  // Of a user's file.

struct PropertyLine {
  std::size_t number = 0;  // Of the line on which it begins.
  std::string key;         // As it was written. It may be empty.
  std::string value;
  bool has_equals_sign = false;  // Java also lets a colon or a blank end the key.
};

// Every line that is not blank or a comment. Throws std::runtime_error if the text is not such a
// file.
[[nodiscard]] std::vector<PropertyLine> property_lines(std::string_view text);

// Keys are made lower case, and values lose the blanks around them. As in Java, the last of two
// lines with one key counts. Throws std::runtime_error if the text is not such a file.
[[nodiscard]] Properties parse_properties(std::string_view text);
[[nodiscard]] std::string format_properties(const Properties& properties);

}  // namespace brokerlab
