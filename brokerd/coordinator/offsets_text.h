// A group's offsets as one fact of an event: "orders-0:40,orders-1:-1". -1 means no offset.
#pragma once
#include <string>
#include <string_view>

#include "brokerd/coordinator/group_metadata.h"
#include "brokerd/log/checkpoint.h"

namespace brokerlab {

inline constexpr std::size_t kOffsetsInEventMax = 100;  // Further partitions are left out.

[[nodiscard]] PartitionOffsets offsets_in(const CommittedOffsets& commits);
[[nodiscard]] std::string format_offset_list(const PartitionOffsets& offsets);
// It skips any item that is malformed.
[[nodiscard]] PartitionOffsets parse_offset_list(std::string_view text);

}  // namespace brokerlab
