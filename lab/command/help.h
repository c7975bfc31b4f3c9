// Help pages, made from the commands' definitions.
#pragma once
#include <string>

#include "lab/command/command.h"

namespace brokerlab::lab {

// The commands whose first word this is, or with "" all of them.
[[nodiscard]] std::string overview_help(const std::string& first_word);
[[nodiscard]] std::string command_help(const Command& command);
[[nodiscard]] std::string usage_of(const Command& command);      // "ctl cut A B [OPTIONS]"
[[nodiscard]] std::string label_of(const Parameter& parameter);  // "--count N"
[[nodiscard]] std::string explanation_of(const Parameter& parameter);

[[nodiscard]] inline bool is_option(const Parameter& parameter) {
  return parameter.name.starts_with("--");
}
[[nodiscard]] inline bool is_required(const Parameter& parameter) {
  return parameter.count == Count::kOne || parameter.count == Count::kAtLeastOne;
}
[[nodiscard]] inline bool repeats(const Parameter& parameter) {
  return parameter.count == Count::kAny || parameter.count == Count::kAtLeastOne;
}

}  // namespace brokerlab::lab
