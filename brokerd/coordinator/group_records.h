// The records of __consumer_offsets, in Kafka's layouts. The latest record with a key gives its
// value, and one with no value deletes it, so the topic can be compacted. docs/groups.md has the
// layouts.
#pragma once
#include "brokerd/coordinator/coordinator_record.h"
#include "brokerd/coordinator/pending_offsets.h"
#include "brokerd/log/record_batch.h"

namespace brokerlab {

using GroupRecord = CoordinatorRecord;

[[nodiscard]] std::string offset_key(const std::string& group, const TopicPartition& partition);
[[nodiscard]] std::string offset_value(const CommittedOffset& committed);
[[nodiscard]] std::string group_key(const std::string& group);
[[nodiscard]] std::string group_value(const GroupMetadata& group);

// What the records so far say about a group. It may have offsets and no metadata, or the reverse.
struct StoredGroup {
  std::optional<GroupMetadata> metadata;
  CommittedOffsets offsets;
  PendingOffsets pending;
};
using StoredGroups = std::map<std::string, StoredGroup>;

// False, with nothing changed, if the record is in no layout that is known here.
[[nodiscard]] bool replay_record(StoredGroups& groups, std::string_view key,
                                 std::optional<std::string_view> value);
// The same for a whole batch, which may belong to a transaction or be a marker. Returns how many
// records it has skipped.
std::int64_t replay_batch(StoredGroups& groups, const BatchHeader& header, std::string_view batch);

}  // namespace brokerlab
