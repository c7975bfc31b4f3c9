// Kafka's checkpoint files: a line with the version, a line with a count, and that many lines.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/ids.h"

namespace brokerlab {

[[nodiscard]] std::string format_checkpoint(const std::vector<std::string>& lines);
// The words of each line. Nothing if the file is damaged, or a line has not `width` words.
[[nodiscard]] std::optional<std::vector<std::vector<std::string_view>>> parse_checkpoint(
    std::string_view text, std::size_t width);

// Lines of "topic partition offset": high watermarks, recovery points or log starts.
using PartitionOffsets = std::map<TopicPartition, Offset>;
[[nodiscard]] std::string format_offsets(const PartitionOffsets& offsets);
[[nodiscard]] std::optional<PartitionOffsets> parse_offsets(std::string_view text);

}  // namespace brokerlab
