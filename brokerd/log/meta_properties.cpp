#include "brokerd/log/meta_properties.h"

#include <fmt/core.h>

#include <stdexcept>

#include "brokerd/base/text.h"
#include "brokerd/config/properties.h"

namespace brokerlab {

std::string format_meta_properties(const MetaProperties& meta) {
  return format_properties({{"version", "0"},
                            {"broker.id", std::to_string(raw(meta.broker))},
                            {"cluster.id", meta.cluster}});
}

std::optional<MetaProperties> parse_meta_properties(std::string_view text) {
  try {
    Properties properties = parse_properties(text);
    const auto id = parse_integer(properties["broker.id"]);
    if (properties["version"] != "0" || !id || *id < 0 || *id > INT32_MAX) return std::nullopt;
    return MetaProperties{static_cast<BrokerId>(*id), properties["cluster.id"]};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::optional<std::string> check_meta_properties(std::string_view text,
                                                 const MetaProperties& ours) {
  const auto stored = parse_meta_properties(text);
  if (!stored) return "has a meta.properties that is damaged, or not of version 0";
  if (stored->cluster != ours.cluster) {
    return fmt::format("belongs to cluster {}, and this is cluster {} (InconsistentClusterId)",
                       printable(stored->cluster), ours.cluster);
  }
  if (stored->broker != ours.broker) {
    return fmt::format("belongs to broker {}, and this is broker {} (InconsistentBrokerId)",
                       stored->broker, ours.broker);
  }
  return std::nullopt;
}

}  // namespace brokerlab
