// Java's properties format, in which server.properties and meta.properties are written.
#pragma once
#include <map>
#include <string>
#include <string_view>

namespace brokerlab {

using Properties = std::map<std::string, std::string>;

// Keys are made lower case, and values lose the blanks around them. As in Java, the last of two
// lines with one key counts. Throws std::runtime_error if the text is not such a file.
[[nodiscard]] Properties parse_properties(std::string_view text);
[[nodiscard]] std::string format_properties(const Properties& properties);

}  // namespace brokerlab
