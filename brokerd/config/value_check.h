// A setting's text, read and checked as Kafka's ConfigDef does it, which is mostly as Java does.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/config/config_keys.h"

namespace brokerlab {

// Each of these first drops the blanks and control characters around the text.
[[nodiscard]] std::string_view text_in(std::string_view value);
[[nodiscard]] bool flag_in(std::string_view value);
[[nodiscard]] std::optional<std::int64_t> integer_in(std::string_view value);  // "+5" is 5.
[[nodiscard]] std::optional<double> decimal_in(std::string_view value);        // So is "5f".
[[nodiscard]] std::vector<std::string_view> items_in(std::string_view value);

// True if the text has only ASCII letters, digits and the given marks.
[[nodiscard]] bool is_made_of(std::string_view text, std::string_view marks);

// What the value should have been, if it is not.
[[nodiscard]] std::optional<std::string> expectation_missed(const ConfigKey& key,
                                                            std::string_view value);

}  // namespace brokerlab
