#include "brokerd/coordinator/offsets_text.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"

namespace brokerlab {
namespace {

constexpr std::size_t kTopicBytesInEventMax = 249;  // No topic has a longer name.

}  // namespace

PartitionOffsets offsets_in(const CommittedOffsets& commits) {
  PartitionOffsets offsets;
  for (const auto& [partition, commit] : commits) offsets[partition] = commit.offset;
  return offsets;
}

std::string format_offset_list(const PartitionOffsets& offsets) {
  std::string text;
  std::size_t count = 0;
  for (const auto& [partition, offset] : offsets) {
    if (++count > kOffsetsInEventMax) break;
    text += fmt::format("{}{}-{}:{}", text.empty() ? "" : ",",
                        printable(partition.topic.substr(0, kTopicBytesInEventMax)),
                        partition.index, offset);
  }
  return text;
}

PartitionOffsets parse_offset_list(std::string_view text) {
  PartitionOffsets offsets;
  for (const std::string_view item : split(text, ',')) {
    const std::size_t colon = item.rfind(':');
    const std::size_t dash = item.rfind('-', colon);
    if (colon == std::string_view::npos || dash == std::string_view::npos) continue;
    const auto index = parse_integer(item.substr(dash + 1, colon - dash - 1));
    const auto offset = parse_integer(item.substr(colon + 1));
    if (!index || *index > INT32_MAX || !offset) continue;
    offsets[{std::string(item.substr(0, dash)), static_cast<std::int32_t>(*index)}] =
        Offset{*offset};
  }
  return offsets;
}

}  // namespace brokerlab
