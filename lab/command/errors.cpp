#include "lab/command/errors.h"

#include <set>

#include "brokerd/base/text.h"

namespace brokerlab::lab {

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kShownMax = 120;
  return "'" + printable(text.substr(0, kShownMax)) + (text.size() > kShownMax ? "...'" : "'");
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates) {
  // Each of these gives up some safety, and is spelled almost like a word that does not: --acks 2
  // is close to 0, and --safe to --unsafe. So we never suggest one.
  static const std::set<std::string_view> unsafe = {
      "0", "1", "off", "unclean", "--unsafe", "--purge", "--now", "--share", "--allow-other-users"};
  const auto meant = closest(typed, candidates);
  return meant && !unsafe.contains(*meant) ? " Did you mean " + in_quotes(*meant) + "?" : "";
}

}  // namespace brokerlab::lab
