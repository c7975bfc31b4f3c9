#include "brokerd/coordinator/offsets_partition.h"

#include <fmt/core.h>

#include "brokerd/base/counted.h"
#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/coordinator/offsets_text.h"
#include "brokerd/events/group.h"
#include "brokerd/log/batch_check.h"
#include "brokerd/log/records.h"

namespace brokerlab {
namespace {

constexpr std::int64_t kLoadStepBytes = 256 << 10;
constexpr std::size_t kTombstonesPerBatch = 100;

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
      next_step_(broker.platform.clock) {
  next_step_.start(Duration::zero(), [this] { load_more(); });
}

// It reads to the log's end, not to the high watermark: a new leader's watermark lags, and commits
// that the old coordinator acknowledged may lie above it.
void OffsetsPartition::load_more() {
  const Partition* leader = replicas_.find_leader(id_).partition;
  if (leader == nullptr) return;  // The disk has failed, and the broker is about to halt.
  Log& log = leader->log();
  const Bytes batches =
      log.read(std::max(loaded_to_, log.start()), log.end(), kLoadStepBytes, true);
  std::string_view rest = batches.view();
  while (const auto header = parse_batch_header(rest)) {
    if (header->size > std::ssize(rest)) break;
    RecordReader reader(*header, rest.substr(0, header->size));
    while (const Record* each = reader.next()) {
      if (!each->key || !replay_record(stored_, *each->key, each->value)) ++records_skipped_;
    }
    loaded_to_ = header->end_offset();
    rest.remove_prefix(header->size);
  }
  if (rest.size() == batches.size()) return take_over_groups();
  next_step_.start(Duration::zero(), [this] { load_more(); });
}

void OffsetsPartition::take_over_groups() {
  if (records_skipped_ > 0) {
    broker_.platform.journal.warn(fmt::format(
        "Skipped {} of an unknown layout in {}.",
        counted(static_cast<std::int64_t>(records_skipped_), "record"), to_string(id_)));
  }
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

// An ordinary acks=all write, which can fail like any other.
void OffsetsPartition::store(const std::vector<GroupRecord>& records,
                             std::function<void(Error)> done) {
  const auto [leader, error] = replicas_.find_leader(id_);
  if (leader == nullptr) return done(error);
  if (leader->is_under_min_isr()) return done(Error::kNotEnoughReplicas);
  const Bytes batch = batch_of(records);
  if (const auto refusal = admit_batch(batch, leader->log().config(), clock().unix_time_ms())) {
    return done(refusal->error);
  }
  const Offset end = leader->append(batch).end_offset();
  const auto outcome = [&replicas = replicas_, id = id_, end]() -> std::optional<Error> {
    const ReplicaManager::Lookup found = replicas.find_leader(id);
    return found.partition != nullptr ? found.partition->acks_all_outcome(end) : found.error;
  };
  replicas_.purgatory().park(
      {[outcome] { return outcome().has_value(); },
       [outcome, done = std::move(done)] { done(outcome().value_or(Error::kRequestTimedOut)); }},
      {id_}, broker_.settings.milliseconds("offsets.commit.timeout.ms"));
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

// As in Kafka, what was deleted comes back if this leader dies before its followers have fetched.
void OffsetsPartition::erase(const std::vector<std::string>& keys) {
  Partition* leader = replicas_.find_leader(id_).partition;
  if (leader == nullptr) return;
  std::vector<GroupRecord> tombstones;
  for (const std::string& key : keys) {
    tombstones.push_back({key, std::nullopt});
    if (tombstones.size() == kTombstonesPerBatch || &key == &keys.back()) {
      leader->append(batch_of(std::exchange(tombstones, {})));
    }
  }
}

Bytes OffsetsPartition::batch_of(const std::vector<GroupRecord>& records) {
  const std::int64_t now_ms = clock().unix_time_ms();
  std::vector<Record> numbered;
  numbered.reserve(records.size());
  for (const auto& [key, value] : records) {
    numbered.push_back({Offset{std::ssize(numbered)}, now_ms, key, value});
  }
  return build_batch({}, numbered);
}

}  // namespace brokerlab
