#include "brokerd/coordinator/group_offsets.h"

namespace brokerlab {

void GroupOffsets::commit(CommittedOffsets offsets, std::function<void(Error)> done) {
  const Serial serial = ++commits_begun_;
  std::vector<GroupRecord> records;
  for (const auto& [partition, committed] : offsets) {
    records.push_back({offset_key(group_, partition), offset_value(committed)});
    open_[partition].insert(serial);
  }
  home_.store(records, [this, is_alive = lifetime_.witness(), serial, offsets = std::move(offsets),
                        done = std::move(done)](Error of_write) {
    if (is_alive()) settle(serial, offsets, of_write == Error::kNone);
    const Error error = as_coordinator_error(of_write);
    done(error == Error::kMessageTooLarge ? Error::kInvalidCommitOffsetSize : error);
  });
}

// Memory must end up as a replay of the log would, in whatever order the writes are confirmed.
void GroupOffsets::settle(Serial serial, const CommittedOffsets& offsets, bool succeeded) {
  for (const auto& [partition, committed] : offsets) {
    const auto open = open_.find(partition);
    // Replaced or deleted meanwhile.
    if (open == open_.end() || open->second.erase(serial) == 0) continue;
    std::set<Serial>& others = open->second;
    if (succeeded) {
      committed_[partition] = committed;
      others.erase(others.begin(), others.lower_bound(serial));
    }
    if (others.empty()) open_.erase(open);
  }
}

std::size_t GroupOffsets::remove(const std::vector<TopicPartition>& partitions) {
  std::vector<std::string> keys;
  for (const TopicPartition& partition : partitions) {
    if (committed_.erase(partition) + open_.erase(partition) == 0) continue;
    keys.push_back(offset_key(group_, partition));
  }
  home_.erase(keys);
  return keys.size();
}

std::vector<TopicPartition> GroupOffsets::partitions() const {
  std::vector<TopicPartition> all;
  for (const auto& [partition, committed] : committed_) all.push_back(partition);
  for (const auto& [partition, open] : open_) {
    if (!committed_.contains(partition)) all.push_back(partition);
  }
  return all;
}

}  // namespace brokerlab
