#include "brokerd/metadata/topic_name.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"

namespace brokerlab {

std::optional<std::string> check_topic_name(std::string_view name) {
  constexpr std::size_t kLengthMax = 249;
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  if (name.empty() || name.size() > kLengthMax) {
    return fmt::format("A topic's name has 1 to {} characters, not {}.", kLengthMax, name.size());
  }
  if (name == "." || name == "..") return fmt::format("A topic cannot be called '{}'.", name);
  if (name.find_first_not_of(kAllowed) != std::string_view::npos) {
    return fmt::format(
        "'{}' is not a valid topic name. Use only English letters, digits, '.', '_' and '-'.",
        printable(name));
  }
  return std::nullopt;
}

bool names_collide(std::string_view left, std::string_view right) {
  const auto in_metrics = [](char letter) { return letter == '.' ? '_' : letter; };
  return left != right && std::ranges::equal(left, right, {}, in_metrics, in_metrics);
}

bool is_internal_topic(std::string_view name) {
  return name == kOffsetsTopic || name == kTransactionTopic;
}

}  // namespace brokerlab
