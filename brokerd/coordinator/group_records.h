// The records of __consumer_offsets, in Kafka's layouts. The latest record with a key gives its
// value, and one with no value deletes it, so the topic can be compacted. docs/groups.md has the
// layouts.
#pragma once
#include "brokerd/coordinator/group_metadata.h"

namespace brokerlab {

struct GroupRecord {
  std::string key;
  std::optional<std::string> value;
};

[[nodiscard]] std::string offset_key(const std::string& group, const TopicPartition& partition);
[[nodiscard]] std::string offset_value(const CommittedOffset& committed);
[[nodiscard]] std::string group_key(const std::string& group);
[[nodiscard]] std::string group_value(const GroupMetadata& group);

// What the records so far say about a group. It may have offsets and no metadata, or the reverse.
struct StoredGroup {
  std::optional<GroupMetadata> metadata;
  CommittedOffsets offsets;
};
using StoredGroups = std::map<std::string, StoredGroup>;

// False, with nothing changed, if the record is in no layout that is known here.
[[nodiscard]] bool replay_record(StoredGroups& groups, std::string_view key,
                                 std::optional<std::string_view> value);

}  // namespace brokerlab
