#include "brokerd/coordinator/offsets_partition.h"

#include <fmt/core.h>

#include "brokerd/base/counted.h"
#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/coordinator/offsets_text.h"
#include "brokerd/events/group.h"

namespace brokerlab {
namespace {

using DeletionReason = event::OffsetsDeleted::Reason;

std::string_view describe_reason(DeletionReason reason) {
  if (reason == DeletionReason::kExpired)
    return "nobody has used them for offsets.retention.minutes";
  return reason == DeletionReason::kTopicDeleted ? "their topic is deleted"
                                                 : "a client has deleted them";
}

}  // namespace

OffsetsPartition::OffsetsPartition(BrokerContext& broker, ReplicaManager& replicas,
                                   const Partition& leader)
    : broker_(broker),
      replicas_(replicas),
      id_(leader.id()),
      elected_(leader.role_event()),
      config_{broker.settings.milliseconds("group.initial.rebalance.delay.ms"),
              static_cast<std::size_t>(broker.settings.number("group.max.size"))},
      log_(broker, replicas, leader.id()) {
  log_.load(std::bind_front(replay_batch, std::ref(stored_)), [this] { take_over_groups(); });
}

void OffsetsPartition::take_over_groups() {
  for (auto& [id, stored] : std::exchange(stored_, {})) {
    const std::int64_t members = stored.metadata ? std::ssize(stored.metadata->members) : 0;
    const std::int64_t generation = stored.metadata ? stored.metadata->generation : 0;
    const EventId loaded = record(
        {.what = event::GroupLoaded{.generation = generation,
                                    .members = members,
                                    .offsets = std::ssize(stored.offsets),
                                    .name = {printable(id)},
                                    .committed = format_offset_list(offsets_in(stored.offsets))},
         .cause = elected_,
         .text = fmt::format("Broker {} now coordinates group '{}': from {} it has read "
                             "generation {}, {} and {}.",
                             broker_.id, printable(id), to_string(id_), generation,
                             counted(members, "member"),
                             counted(std::ssize(stored.offsets), "offset"))});
    groups_.try_emplace(id, *this, id, std::move(stored), loaded);
  }
}

void OffsetsPartition::resign(EventId cause) {
  for (auto& [id, group] : groups_) {
    group.membership.resign();
    record({.what = event::GroupUnloaded{.name = {printable(id)}},
            .cause = cause,
            .text = fmt::format("Broker {} stops coordinating group '{}': it no longer leads {}.",
                                broker_.id, printable(id), to_string(id_))});
  }
}

Group* OffsetsPartition::find(const std::string& id) {
  const auto found = groups_.find(id);
  return found == groups_.end() ? nullptr : &found->second;
}

Group& OffsetsPartition::create(const std::string& id) {
  const EventId created =
      record({.what = event::GroupCreated{.name = {printable(id)}},
              .cause = elected_,
              .text = fmt::format("Broker {} coordinates the new group '{}', because it leads {}.",
                                  broker_.id, printable(id), to_string(id_))});
  return groups_.try_emplace(id, *this, id, StoredGroup{}, created).first->second;
}

void OffsetsPartition::delete_offsets(Group& group, const std::vector<TopicPartition>& partitions,
                                      EventId cause, DeletionReason reason) {
  const std::string id = group.metadata().id;
  const std::string previous = format_offset_list(group.offsets.committed_for(partitions));
  if (const auto count = static_cast<std::int64_t>(group.offsets.remove(partitions)); count > 0) {
    cause = record(
        {.what =
             event::OffsetsDeleted{
                 .offsets = count, .name = {printable(id)}, .reason = reason, .previous = previous},
         .cause = cause,
         .text = fmt::format("Group '{}' loses {}: {}.", printable(id),
                             counted(count, "committed offset"), describe_reason(reason))});
  }
  if (!broker_.is_kraft() || reason == DeletionReason::kExpired) forget_if_unused(group, cause);
}

void OffsetsPartition::delete_group(Group& group) {
  delete_offsets(group, group.offsets.partitions(), EventId::kNone, DeletionReason::kRequested);
  if (broker_.is_kraft()) forget_if_unused(group, EventId::kNone);
}

void OffsetsPartition::forget_if_unused(Group& group, EventId cause) {
  if (group.metadata().state != GroupState::kEmpty || !group.offsets.empty()) return;
  const std::string id = group.metadata().id;
  if (group.metadata().generation > 0) erase({group_key(id)});  // Else it was never stored.
  record({.what = event::GroupDeleted{.name = {printable(id)}},
          .cause = cause,
          .text = fmt::format("Group '{}' is gone: it has neither members nor offsets.",
                              printable(id))});
  groups_.erase(id);
}

// Otherwise a group would skip the first records of a new topic with the same name.
void OffsetsPartition::delete_offsets_of(const std::set<TopicPartition>& deleted, EventId cause) {
  for (auto next = groups_.begin(); next != groups_.end();) {
    Group& group = (next++)->second;
    std::vector<TopicPartition> partitions = group.offsets.partitions();
    std::erase_if(partitions, [&](const TopicPartition& each) { return !deleted.contains(each); });
    if (!partitions.empty())
      delete_offsets(group, partitions, cause, DeletionReason::kTopicDeleted);
  }
}

void OffsetsPartition::expire_offsets() {
  const std::int64_t retention_ms = broker_.settings.number("offsets.retention.minutes") * 60'000;
  for (auto next = groups_.begin(); next != groups_.end();) {
    Group& group = (next++)->second;
    std::vector<TopicPartition> expired =
        expired_offsets(group.metadata(), group.offsets.committed(), clock().ages(), retention_ms);
    std::erase_if(expired, [&](const auto& each) { return group.offsets.is_committing(each); });
    delete_offsets(group, expired, group.membership.last_change(), DeletionReason::kExpired);
  }
}

EventId OffsetsPartition::record(Event event) {
  event.partition = id_;
  return broker_.platform.journal.record(std::move(event));
}

Offset OffsetsPartition::committed(const std::string& group, const TopicPartition& id) {
  const Group* const found = find(group);
  return found != nullptr ? found->offsets.committed_for({id}).at(id) : kNoOffset;
}

void OffsetsPartition::store(const std::vector<GroupRecord>& records,
                             std::function<void(Error)> done) {
  log_.store(records, broker_.settings.milliseconds("offsets.commit.timeout.ms"), std::move(done));
}

// A write that times out is in the log all the same, so a commit marker would make it count.
void OffsetsPartition::commit_in_transaction(Group& group, const BatchHeader& producer,
                                             const CommittedOffsets& offsets,
                                             std::function<void(Error)> done) {
  std::vector<GroupRecord> records;
  for (const auto& [partition, committed] : offsets)
    records.push_back({offset_key(group.metadata().id, partition), offset_value(committed)});
  const Duration timeout = broker_.settings.milliseconds("offsets.commit.timeout.ms");
  if (log_.store(records, timeout, std::move(done), producer))
    group.offsets.add_pending(producer.producer_id, offsets);
}

void OffsetsPartition::end_transaction(const Marker& committed) {
  for (auto& [id, group] : groups_)
    group.offsets.end_transaction(committed.producer_id, committed.commit);
}

// The note lets the lab tell later whether a new coordinator lacks an acknowledged commit.
void OffsetsPartition::store_commit(const std::string& group,
                                    const std::vector<GroupRecord>& records,
                                    std::function<void(Error)> done) {
  const auto [leader, error] = replicas_.find_leader(id_);
  if (leader == nullptr) return done(error);
  const TapNote note{.subject = tap_subject_of_group(group),
                     .partition = id_.index,
                     .epoch = leader->leader_epoch(),
                     .from = leader->log().end(),
                     .to = leader->log().end() + std::ssize(records),
                     .kind = TapNote::Kind::kCommitAcknowledged};
  store(records, [&tap = broker_.platform.tap, note, done = std::move(done)](Error of_write) {
    if (of_write == Error::kNone) tap.note(note);
    done(of_write);
  });
}

void OffsetsPartition::erase(const std::vector<std::string>& keys) { log_.erase(keys); }

}  // namespace brokerlab
