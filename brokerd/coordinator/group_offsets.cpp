#include "brokerd/coordinator/group_offsets.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/coordinator/membership.h"
#include "brokerd/events/group.h"

namespace brokerlab {
namespace {

// The coordinator gives out no longer id, but a client may claim one.
constexpr std::size_t kMemberIdBytesMax = 1'100;

std::optional<std::string> member_fact(const std::string& member) {
  return member.empty() ? std::nullopt
                        : std::optional(printable(member.substr(0, kMemberIdBytesMax)));
}

std::string name_committer(const std::string& member) {
  return member.empty() ? "a client that is not a member"
                        : "member " + short_member_id(member.substr(0, kMemberIdBytesMax));
}

}  // namespace

void GroupOffsets::commit(CommittedOffsets offsets, std::function<void(Error)> done,
                          const std::string& member) {
  const Serial serial = ++commits_begun_;
  std::vector<GroupRecord> records;
  for (const auto& [partition, committed] : offsets) {
    records.push_back({offset_key(group_, partition), offset_value(committed)});
    open_[partition].insert(serial);
  }
  home_.store_commit(
      group_, records,
      [this, is_alive = lifetime_.witness(), serial, offsets = std::move(offsets),
       done = std::move(done), member](Error of_write) {
        const Error error = as_coordinator_error(of_write);
        if (is_alive()) {
          settle(serial, offsets, member, error == Error::kNone);
          if (error != Error::kNone) record_failure(offsets, member, error);
        }
        done(error == Error::kMessageTooLarge ? Error::kInvalidCommitOffsetSize : error);
      });
}

// Memory must end up as a replay of the log would, in whatever order the writes are confirmed.
void GroupOffsets::settle(Serial serial, const CommittedOffsets& offsets, const std::string& member,
                          bool succeeded) {
  PartitionOffsets lowered_from;
  for (const auto& [partition, committed] : offsets) {
    const auto open = open_.find(partition);
    // Replaced or deleted meanwhile.
    if (open == open_.end() || open->second.erase(serial) == 0) continue;
    std::set<Serial>& others = open->second;
    if (succeeded) {
      const auto previous = committed_.find(partition);
      if (previous != committed_.end() && committed.offset < previous->second.offset) {
        lowered_from[partition] = previous->second.offset;
      }
      committed_[partition] = committed;
      others.erase(others.begin(), others.lower_bound(serial));
      pending_.drop_earlier(partition, serial);
    }
    if (others.empty()) open_.erase(open);
  }
  if (succeeded) recorded_failures_.erase(member);
  if (!lowered_from.empty()) record_rewind(lowered_from, member);
}

void GroupOffsets::add_pending(std::int64_t producer_id, const CommittedOffsets& offsets) {
  const Serial serial = ++commits_begun_;
  for (const auto& [partition, committed] : offsets)
    pending_.add(producer_id, partition, {committed, serial});
}

void GroupOffsets::end_transaction(std::int64_t producer_id, bool commit) {
  for (const auto& [partition, pending] : pending_.end_transaction(producer_id, commit)) {
    open_[partition].insert(pending.serial);
    settle(pending.serial, {{partition, pending.committed}}, "", true);
  }
}

void GroupOffsets::record_rewind(const PartitionOffsets& previous, const std::string& member) {
  PartitionOffsets present;
  for (const auto& [partition, offset] : previous)
    present[partition] = committed_[partition].offset;
  const auto& [first, from] = *previous.begin();
  home_.record(
      {.what = event::OffsetsRewound{format_offset_list(previous),
                                     format_offset_list(present),
                                     member_fact(member),
                                     {printable(group_)}},
       .text = fmt::format(
           "Group '{}' goes back from offset {} to {} in {}{}: {} has committed that.",
           printable(group_), from, present[first], to_string(first),
           previous.size() > 1 ? ", and in other partitions too" : "", name_committer(member))});
}

void GroupOffsets::record_failure(const CommittedOffsets& offered, const std::string& member,
                                  Error error) {
  if (recorded_failures_.size() > kGroupMembersMax) recorded_failures_.clear();
  if (!recorded_failures_[member].insert(error).second) return;
  std::vector<TopicPartition> partitions;
  for (const auto& [partition, commit] : offered) partitions.push_back(partition);
  home_.record({.what = event::CommitFailed{to_string(error),
                                            format_offset_list(offsets_in(offered)),
                                            format_offset_list(committed_for(partitions)),
                                            member_fact(member),
                                            {printable(group_)}},
                .text = fmt::format("In group '{}', a commit of {} fails ({}).", printable(group_),
                                    name_committer(member), to_string(error))});
}

PartitionOffsets GroupOffsets::committed_for(const std::vector<TopicPartition>& partitions) const {
  PartitionOffsets offsets;
  for (const TopicPartition& partition : partitions) {
    const auto found = committed_.find(partition);
    offsets[partition] = found != committed_.end() ? found->second.offset : kNoOffset;
  }
  return offsets;
}

std::size_t GroupOffsets::remove(const std::vector<TopicPartition>& partitions) {
  std::vector<std::string> keys;
  for (const TopicPartition& partition : partitions) {
    if (committed_.erase(partition) + open_.erase(partition) + pending_.drop_earlier(partition) ==
        0)
      continue;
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
  for (const TopicPartition& partition : pending_.partitions()) {
    if (!committed_.contains(partition) && !open_.contains(partition)) all.push_back(partition);
  }
  return all;
}

}  // namespace brokerlab
