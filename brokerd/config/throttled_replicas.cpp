#include "brokerd/config/throttled_replicas.h"

#include "brokerd/base/text.h"

namespace brokerlab {

std::optional<ThrottledReplicas> parse_throttled_replicas(std::string_view text) {
  ThrottledReplicas replicas{.all = trim(text) == "*"};
  if (replicas.all) return replicas;
  for (const std::string_view item : split(text, ',')) {
    if (trim(item).empty()) continue;
    const std::vector<std::string_view> halves = split(trim(item), ':');
    const auto partition = parse_integer(halves.front());
    const auto broker = parse_integer(halves.back());
    if (halves.size() != 2 || !partition || !broker) return std::nullopt;
    replicas.listed.emplace(*partition, *broker);
  }
  return replicas;
}

}  // namespace brokerlab
