#include "brokerd/log/meta_properties.h"

#include <fmt/core.h>

#include <stdexcept>

#include "brokerd/base/text.h"
#include "brokerd/config/properties.h"
#include "brokerd/config/value_check.h"

namespace brokerlab {

std::string format_meta_properties(const MetaProperties& meta) {
  if (meta.directory) {
    return format_properties({{"version", "1"},
                              {"node.id", std::to_string(raw(meta.broker))},
                              {"cluster.id", meta.cluster},
                              {"directory.id", to_string(*meta.directory)}});
  }
  return format_properties({{"version", "0"},
                            {"broker.id", std::to_string(raw(meta.broker))},
                            {"cluster.id", meta.cluster}});
}

std::optional<MetaProperties> parse_meta_properties(std::string_view text) {
  try {
    Properties properties = parse_properties(text);
    const bool is_kraft = properties["version"] == "1";
    const auto id = parse_integer(properties[is_kraft ? "node.id" : "broker.id"]);
    if (!id || *id < 0 || *id > INT32_MAX) return std::nullopt;
    MetaProperties meta{static_cast<BrokerId>(*id), properties["cluster.id"]};
    if (properties["version"] == "0") return meta;
    meta.directory = parse_uuid(properties["directory.id"]);
    if (!is_kraft || !meta.directory || !is_cluster_id(meta.cluster)) return std::nullopt;
    return meta;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::optional<std::string> check_meta_properties(std::string_view text,
                                                 const MetaProperties& ours) {
  const auto stored = parse_meta_properties(text);
  if (!stored) return "has a meta.properties that is damaged, or not of version 0";
  if (stored->directory) return "is formatted for KRaft mode, and this is ZooKeeper mode";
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

std::optional<std::string> check_kraft_meta_properties(std::string_view text, BrokerId node) {
  const auto stored = parse_meta_properties(text);
  if (!stored) return "has a meta.properties that is damaged, or not of version 1";
  if (!stored->directory) return "belongs to a broker in ZooKeeper mode, and this is KRaft mode";
  if (stored->broker == node) return std::nullopt;
  return fmt::format("belongs to node {}, and this is node {}", stored->broker, node);
}

bool is_cluster_id(std::string_view text) {
  constexpr std::size_t kBytesMax = 255;
  return !text.empty() && text.size() <= kBytesMax && is_made_of(text, "-_.");
}

}  // namespace brokerlab
