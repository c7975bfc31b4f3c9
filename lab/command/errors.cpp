#include "lab/command/errors.h"

#include "brokerd/base/text.h"

namespace brokerlab::lab {

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kShownMax = 120;
  return "'" + printable(text.substr(0, kShownMax)) + (text.size() > kShownMax ? "...'" : "'");
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates) {
  const auto meant = closest(typed, candidates);
  return meant ? " Did you mean " + in_quotes(*meant) + "?" : "";
}

}  // namespace brokerlab::lab
