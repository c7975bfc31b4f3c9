// meta.properties: which broker of which cluster a log folder belongs to. With ZooKeeper a missing
// file is simply written, so a broker that has lost its disk comes back under its old id, with
// nothing in it. With KRaft somebody must write the file first, which is called formatting.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "brokerd/base/ids.h"
#include "brokerd/base/uuid.h"

namespace brokerlab {

inline constexpr const char* kMetaPropertiesFile = "meta.properties";

struct MetaProperties {
  BrokerId broker = kNoBroker;
  std::string cluster;
  // Only version 1, which is KRaft's, has it. Each formatting draws a new one.
  std::optional<Uuid> directory;
};

// Kafka's tool suggests a UUID, but takes any name.
[[nodiscard]] bool is_cluster_id(std::string_view text);

[[nodiscard]] std::string format_meta_properties(const MetaProperties& meta);
[[nodiscard]] std::optional<MetaProperties> parse_meta_properties(std::string_view text);

// For ZooKeeper mode: why a broker that is `ours` must not use a folder with this file, or nothing
// if it may.
[[nodiscard]] std::optional<std::string> check_meta_properties(std::string_view text,
                                                               const MetaProperties& ours);
// The same for KRaft mode, where a node learns its cluster from the file.
[[nodiscard]] std::optional<std::string> check_kraft_meta_properties(std::string_view text,
                                                                     BrokerId node);

}  // namespace brokerlab
