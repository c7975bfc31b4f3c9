// meta.properties: which broker of which cluster a log folder belongs to. A missing file is simply
// written, so a broker that has lost its disk comes back under its old id, with nothing in it.
#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "brokerd/base/ids.h"

namespace brokerlab {

inline constexpr const char* kMetaPropertiesFile = "meta.properties";

struct MetaProperties {
  BrokerId broker = kNoBroker;
  std::string cluster;
};

[[nodiscard]] std::string format_meta_properties(const MetaProperties& meta);
[[nodiscard]] std::optional<MetaProperties> parse_meta_properties(std::string_view text);

// Why a broker that is `ours` must not use a folder with this file, or nothing if it may.
[[nodiscard]] std::optional<std::string> check_meta_properties(std::string_view text,
                                                               const MetaProperties& ours);

}  // namespace brokerlab
