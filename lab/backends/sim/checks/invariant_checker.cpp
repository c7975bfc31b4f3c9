#include "lab/backends/sim/checks/invariant_checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/replication/replica_manager.h"
#include "lab/backends/sim/checks/registry_feed.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::sim {
namespace {

constexpr const char* kUncleanKey = "unclean.leader.election.enable";

bool turns_on(const Properties& settings, const std::string& flag) {
  return settings.contains(flag) && lower_case(settings.at(flag)) == "true";
}

template <class... Kinds>
bool has_record_of(const MetadataRecords& records) {
  return std::ranges::any_of(records, [](const MetadataRecord& record) {
    return (std::holds_alternative<Kinds>(record) || ...);
  });
}

// Any broker may create a topic with its first partitions. Only the controller may change it later.
bool needs_the_controller(const MetadataRecords& records) {
  return !has_record_of<TopicRecord>(records) &&
         has_record_of<PartitionRecord, AssignmentRecord, LeaderAndIsrRecord, HideTopicRecord,
                       RemoveTopicRecord, ProducerIdsRecord>(records);
}

}  // namespace

InvariantChecker::InvariantChecker(Cluster& cluster)
    : cluster_(cluster),
      quorum_(cluster, results_, std::bind_front(&InvariantChecker::check_batch, this)) {
  cluster.after_task = std::bind_front(&InvariantChecker::after_task, this);
  cluster.on_add = [this](BrokerId id, Cluster::Machine& machine) {
    machine.drive.on_change = std::bind_front(&InvariantChecker::note_file_change, this, id);
  };
  cluster.on_raft_start = std::bind_front(&QuorumChecker::listen_to, &quorum_);
  follow_registry(cluster.world().registry, registry_image_,
                  std::bind_front(&InvariantChecker::check_records, this),
                  [this] { is_edited_by_hand_ = true; });
}

const MetadataImage& InvariantChecker::image() const {
  return is_kraft() ? quorum_.image().metadata() : registry_image_;
}

PartitionChecker* InvariantChecker::find(const TopicPartition& id) {
  if (has_lost_metadata()) return nullptr;
  const auto found = partitions_.find(id);
  return found == partitions_.end() ? nullptr : &found->second;
}

bool InvariantChecker::any_broker_has(const std::string& flag) {
  return std::ranges::any_of(
      cluster_.ids(), [&](BrokerId id) { return turns_on(cluster_.machine(id).settings, flag); });
}

void InvariantChecker::note_file_change(BrokerId broker, const std::string& path,
                                        std::string_view appended) {
  if (path == raft::kLogFolder) quorum_.note_wipe(broker);  // The whole folder has been replaced.
  if (path.starts_with(raft::kLogFolder)) return quorum_.note_file_change(broker);
  const std::size_t slash = path.find('/');
  if (slash != std::string::npos && !path.ends_with(".log")) return;
  const auto found = by_folder_.find(std::string_view(path).substr(0, slash));
  if (found == by_folder_.end()) return;
  found->second->note_file_change(broker, appended);
  if (appended.empty()) rewritten_.emplace_back(broker, found->second);
}

void InvariantChecker::before_disk_loss(BrokerId broker) {
  for (auto& [id, partition] : partitions_) partition.before_disk_loss(broker);
}

void InvariantChecker::after_task(const Host& host, const ReplicaManager* replicas) {
  if (is_edited_by_hand_) return rewritten_.clear();
  const auto& entries = cluster_.world().journal.entries();
  while (events_checked_ < entries.size()) check_event(entries[events_checked_++]);
  if (is_kraft() && host.id != kClients) quorum_.check_node(host.id);
  if (has_lost_metadata()) rewritten_.clear();
  if (replicas != nullptr && !has_lost_metadata()) {
    if (replicas->controller_epoch() <
        std::exchange(obeyed_[host.id], replicas->controller_epoch())) {
      results_.fail("stale-controller",
                    fmt::format("Broker {} obeys the controller of epoch {}, after a later one.",
                                host.id, replicas->controller_epoch()));
    }
    for (const auto& [id, partition] : replicas->partitions()) {
      // After its disk has failed, a follower's memory is ahead of its files, and it serves nobody.
      if (!host.disk.failure() || partition.is_leader()) check_replica(host.id, partition);
    }
  }
  for (const auto& [broker, checker] : rewritten_) checker->check_drive(broker);
  rewritten_.clear();
  if (results_.violation && !std::exchange(has_thrown_, true)) {
    throw std::runtime_error(
        fmt::format("The invariant {} is broken, which is a bug in Brokerlab. {}",
                    results_.violation->invariant, results_.violation->text));
  }
}

void InvariantChecker::check_replica(BrokerId broker, const Partition& replica) {
  const Uuid topic_id = replica.log().topic_id().value_or(Uuid{});
  PartitionChecker* const checker = find(replica.id());
  // A broker that was never told of a topic's deletion keeps its replica when the name is used
  // again.
  if (checker != nullptr && topic_id == image().topics.at(replica.id().topic).id) {
    has_checked_replica_ = true;
    checker->check_replica(broker, replica);
  } else if (!topics_checked_.contains(topic_id)) {
    results_.fail("something-checked",
                  fmt::format("Broker {} has a replica of {}, but the checker has seen no record "
                              "of a leader for that topic.",
                              broker, to_string(replica.id())));
  }
}

void InvariantChecker::require_something_checked() {
  if (has_checked_replica_ || has_lost_metadata()) return;
  results_.fail("something-checked",
                "The run has ended, and the checker has not compared any replica with a record.");
}

void InvariantChecker::check_event(const JournalEntry& entry) {
  const auto& [id, time, actor, event] = entry;
  if (is_kraft()) quorum_.check_event(entry);
  if (const auto elected = event.what.as<event::ControllerElected>(); elected && !is_kraft()) {
    const ControllerEpoch epoch = elected_in_[actor] = elected->controller_epoch;
    if (const std::string& first = controllers_.try_emplace(epoch, actor).first->second;
        first != actor) {
      results_.fail("one-controller", fmt::format("{} and {} were both the controller in epoch {}.",
                                                  first, actor, epoch));
    }
  } else if (const auto requested = event.what.as<event::ElectionRequested>()) {
    unclean_allowed_ |= requested->type == event::ElectionType::kUnclean;
  } else if (event.what.is<event::BrokerStarting>()) {
    registered_.erase(actor);
    obeyed_.erase(lab::subject_of(entry));
  } else if (event.what.is<event::BrokerRegistered>()) {
    if (!is_kraft()) registered_.insert(actor);
  } else if (event.what.is<event::StartRefused>() && registered_.contains(actor)) {
    results_.fail("recovery", event.text);
  }
}

void InvariantChecker::check_records(const std::string& author, const MetadataRecords& records) {
  if (is_edited_by_hand_) return;
  check_author(author, records);
  for (const MetadataRecord& record : records) {
    if (!registry_image_.apply(record))
      continue;  // For example, it is about a topic that is hidden by now.
    if (const auto* state = std::get_if<LeaderAndIsrRecord>(&record)) {
      check_state(*state);
    } else if (const auto* moved = std::get_if<AssignmentRecord>(&record)) {
      if (PartitionChecker* const checker = find(moved->partition)) {
        checker->note_replicas(moved->assignment.replicas);
      }
    } else if (const auto* hidden = std::get_if<HideTopicRecord>(&record)) {
      forget(hidden->topic);
    } else if (const auto* topic = std::get_if<TopicSettingsRecord>(&record)) {
      unclean_allowed_ |= turns_on(topic->settings, kUncleanKey);
    } else if (const auto* broker = std::get_if<BrokerSettingsRecord>(&record)) {
      unclean_allowed_ |= turns_on(broker->settings, kUncleanKey);
    }
  }
}

void InvariantChecker::check_batch(const std::vector<kraft::AppliedRecord>& batch) {
  for (const kraft::AppliedRecord& applied : batch) {
    if (const auto* setting = std::get_if<kraft::record::Config>(&applied.record))
      note_setting(*setting);
    if (std::holds_alternative<kraft::record::RemoveTopic>(applied.record)) forget(applied.topic);
    // The registration of a process that still runs comes after whatever that broker has lost.
    const auto* const change =
        std::get_if<kraft::record::BrokerRegistrationChange>(&applied.record);
    if (change != nullptr && change->fencing == kraft::record::Fencing::kUnfence) {
      const std::optional<BrokerView> view = cluster_.view(change->broker);
      if (view && view->epoch == change->epoch) {
        for (auto& [id, partition] : partitions_) partition.note_unfencing(change->broker);
      }
    }
    for (const kraft::PartitionDelta& delta : applied.partitions) {
      const PartitionImage& partition = delta.after;
      if (PartitionChecker* const checker = find(partition.id))
        checker->note_replicas(partition.replicas());
      check_state({partition.id, *partition.state});
      if (!delta.before) find(partition.id)->note_replicas(partition.replicas());
    }
  }
}

void InvariantChecker::note_setting(const kraft::record::Config& setting) {
  unclean_allowed_ |=
      setting.key == kUncleanKey && lower_case(setting.value.value_or("")) == "true";
  if (setting.key != "min.insync.replicas") return;
  // A leader that still has a lower minimum commits records that the eligible replicas lack.
  for (auto& [id, partition] : partitions_) {
    if (setting.type != wire::ResourceType::kTopic || setting.resource == id.topic)
      partition.allow(LossCause::kChangedMinimum);
  }
}

void InvariantChecker::check_author(const std::string& author, const MetadataRecords& records) {
  if (!needs_the_controller(records) || elected_in_[author] == image().controller_epoch) return;
  results_.fail("stale-controller",
                fmt::format("{}, the controller of epoch {}, changes the metadata in epoch {}.",
                            author, elected_in_[author], image().controller_epoch));
}

void InvariantChecker::check_state(const LeaderAndIsrRecord& record) {
  const TopicPartition& id = record.partition;
  topics_checked_.insert(image().topics.at(id.topic).id);
  PartitionChecker& checker = partitions_.try_emplace(id, cluster_, results_, id).first->second;
  by_folder_[to_string(id)] = &checker;
  if (any_broker_has("lab.history.truncate.to.high.watermark"))
    checker.allow(LossCause::kOldTruncation);
  checker.check_recorded(record.state, unclean_allowed_ || any_broker_has(kUncleanKey));
}

// Once a topic is hidden, its replicas may delete their records.
void InvariantChecker::forget(const std::string& topic) {
  std::erase_if(commits_, [&](const auto& entry) { return entry.first.second.topic == topic; });
  std::erase_if(partitions_, [&](const auto& partition) {
    if (partition.first.topic != topic) return false;
    std::erase_if(rewritten_, [&](const auto& entry) { return entry.second == &partition.second; });
    by_folder_.erase(to_string(partition.first));
    return true;
  });
}

void InvariantChecker::check_told(std::string_view client, const TopicPartition& id,
                                  const AnswerOrigin& answer, Offset offset,
                                  const lab::RecordId& record) {
  if (PartitionChecker* const checker = find(id))
    checker->check_told(answer, offset, record, client);
}

// The model producer leaves no gap in its sequence.
void InvariantChecker::check_refused(const TopicPartition& id, const AnswerOrigin& answer,
                                     Error error) {
  if (error != Error::kOutOfOrderSequenceNumber || find(id) == nullptr ||
      !find(id)->must_be_right(answer))
    return;
  results_.fail("once-in-order",
                fmt::format("Broker {} refuses an idempotent producer's next batch for {}: {}.",
                            answer.broker, to_string(id), to_string(error)));
}

void InvariantChecker::note_commit_sent(const std::string& group, const TopicPartition& id,
                                        Offset offset) {
  commits_[{group, id}].unanswered.insert(offset);
}

void InvariantChecker::note_commit_acknowledged(const std::string& group, const TopicPartition& id,
                                                Offset offset) {
  Commits& commits = commits_[{group, id}];
  commits.unanswered.extract(offset);
  commits.acknowledged = offset;
  commits.acknowledged_at = cluster_.world().scheduler.now();
}

bool InvariantChecker::may_be_committed(const std::string& group, const TopicPartition& id,
                                        Offset offset) {
  const Commits& commits = commits_[{group, id}];
  return offset == commits.acknowledged || commits.unanswered.contains(offset);
}

void InvariantChecker::check_committed_offset(const std::string& group, const TopicPartition& id,
                                              const AnswerOrigin& answer, Offset offset) {
  const Commits& commits = commits_[{group, id}];
  if (may_be_committed(group, id, offset) || commits.acknowledged_at >= answer.asked_at) return;
  if (!image().topics.contains(kOffsetsTopic)) return;
  const auto count = std::ssize(image().topics.at(kOffsetsTopic).partitions);
  const PartitionChecker* const home =
      find({kOffsetsTopic, offsets_partition_for(group, std::int32_t(count))});
  if (home == nullptr || !home->must_be_right(answer)) return;
  results_.fail(
      "offsets-survive",
      fmt::format(
          "Group '{}' committed offset {} for {}, but its coordinator, broker {}, now says {}.",
          printable(group), commits.acknowledged, to_string(id), answer.broker, offset));
}

const CheckResults& InvariantChecker::results() {
  for (auto& [id, partition] : partitions_) partition.count_losses();
  return results_;
}

}  // namespace brokerlab::sim
