// What the lab can find out about a consumer group without asking its coordinator, which may be the
// very broker that does not answer. The sources are the journals, the group's partition of
// __consumer_offsets, the tap and the ledgers.
#pragma once
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brokerd/coordinator/offsets_text.h"
#include "brokerd/events/group.h"
#include "lab/cluster/event_search.h"

namespace brokerlab::lab {

// The state of a group in its coordinator's memory, as that broker's events tell it.
struct CoordinatedGroup {
  GroupState state = GroupState::kEmpty;
  const JournalEntry* entered = nullptr;  // The event with which that state began.
  event::GroupStatus status;              // After the latest event.
};

// Nothing if the present process of this broker does not have the group.
[[nodiscard]] std::optional<CoordinatedGroup> group_at(const EventSearch& events,
                                                       const std::string& group, BrokerId broker);

// Records that the lab's own readers in a group were given again, one after another.
struct Reread {
  TopicPartition partition;
  Offset from{0};
  Offset to{0};         // One past the last.
  Instant read_before;  // When the first of them was last read before.
  Instant read_again;
};

struct Deliveries {
  std::int64_t first = 0;       // How many different records were read.
  std::int64_t repeated = 0;    // How often one of them was read again.
  std::vector<Reread> rereads;  // The oldest first.
};

[[nodiscard]] Deliveries count_deliveries(Context& context, const Snapshot& cluster,
                                          const std::string& group);

struct GroupEvidence {
  GroupEvidence(Context& context, std::string group);

  std::string name;
  Deliveries deliveries;

  // The rest is from the leader's log of the group's partition of __consumer_offsets. That is read
  // only if the leader on record has a process that knows that it leads.
  bool is_log_read = false;
  TopicPartition home;
  PartitionOffsets committed;
  // All partitions of each topic that its members subscribe to. If it has no members, of each topic
  // for which it has a commit.
  std::set<TopicPartition> partitions_read;
  struct Commits {
    TapNote note;
    bool is_missing;  // The log's end or its epochs prove that it lacks them.
  };
  std::vector<Commits> acknowledged;  // The oldest first.
  bool has_had_outside_members = false;
};

}  // namespace brokerlab::lab
