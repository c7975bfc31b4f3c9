// Reads and writes the JSON of znodes and recordings. The library's parser and writer are
// slow to compile, so other files use them through these functions.
#pragma once
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace brokerlab {

// A number that is not whole becomes null, and so is refused when it is read: to turn 1e99 into an
// integer is undefined behaviour.
[[nodiscard]] nlohmann::json parse_stored_json(std::string_view text);

// The text is on one line. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string format_json(const nlohmann::json& json, bool only_ascii = false);

}  // namespace brokerlab
