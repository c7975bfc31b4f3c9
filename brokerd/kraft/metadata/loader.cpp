#include "brokerd/kraft/metadata/loader.h"

#include <fmt/core.h>

#include <utility>

#include "brokerd/raft/log_format.h"

namespace brokerlab::kraft {

bool replay_batch(ClusterImage& image, const raft::Batch& batch,
                  std::vector<AppliedRecord>& applied) {
  Offset offset = batch.base;
  for (const std::string& value : batch.values) {
    std::optional<LogEntry> entry = decode_entry(value);
    auto result = entry ? image.apply(std::move(*entry), offset) : std::nullopt;
    if (!result) return false;
    applied.push_back(std::move(*result));
    offset = after(offset);
  }
  return true;
}

// As in Kafka, each record of a snapshot counts as being at the snapshot's last offset.
bool replay_snapshot(ClusterImage& image, const raft::Snapshot& snapshot) {
  image = {};
  for (const std::string& value : snapshot.values) {
    std::optional<LogEntry> entry = decode_entry(value);
    if (!entry || !image.apply(std::move(*entry), snapshot.end + -1)) return false;
  }
  return true;
}

MetadataLoader::MetadataLoader(raft::ReplicatedLog& log, OnDamage on_damage)
    : log_(log), on_damage_(std::move(on_damage)) {
  log.add_listener(*this);
}

void MetadataLoader::on_each_batch(
    std::function<void(const std::vector<AppliedRecord>&)> listener) {
  batch_listeners_.push_back(std::move(listener));
}

void MetadataLoader::on_new_image(std::function<void(const ImageDelta&)> listener) {
  image_listeners_.push_back(std::move(listener));
}

void MetadataLoader::on_commit(const raft::Batch& batch) {
  if (has_failed_) return;
  std::vector<AppliedRecord> applied;
  if (!replay_batch(image_, batch, applied)) {
    return fail(batch.base + std::ssize(applied),
                decode_entry(batch.values[applied.size()]).has_value());
  }
  end_ = batch.end;
  for (const AppliedRecord& each : applied) note_in_delta(each);
  for (const auto& listener : batch_listeners_) listener(applied);
}

void MetadataLoader::on_snapshot(const raft::Snapshot& snapshot) {
  if (has_failed_) return;
  if (!replay_snapshot(image_, snapshot)) return fail(snapshot.end, false);
  end_ = snapshot.end;
  last_change_ = snapshot.end + -1;
  delta_.is_from_snapshot = true;
  delta_.partitions.clear();
}

void MetadataLoader::on_commits_end() {
  if (has_failed_) return;
  const ImageDelta delta = std::exchange(delta_, {});
  for (const auto& listener : image_listeners_) listener(delta);
  if (!log_.is_snapshot_due()) return;
  raft::Snapshot snapshot{.end = end_};
  for (AnyRecord& each : image_.as_records())
    snapshot.values.push_back(encode_entry({std::move(each)}));
  log_.write_snapshot(snapshot);
}

void MetadataLoader::note_in_delta(const AppliedRecord& applied) {
  const AnyRecord& body = applied.record;
  if (std::holds_alternative<record::NoOp>(body)) return;
  last_change_ = applied.offset;
  const EventId decision = applied.origin ? applied.origin->decision : EventId::kNone;
  for (const PartitionDelta& partition : applied.partitions)
    delta_.partitions[partition.after.id] = decision;
  if (const auto* removal = std::get_if<record::RemoveTopic>(&body)) {
    std::erase_if(delta_.partitions,
                  [&](const auto& each) { return each.first.topic == applied.topic; });
    delta_.removed_topics.push_back({applied.topic, removal->id, decision});
    delta_.topic_settings.insert(applied.topic);
  } else if (std::holds_alternative<record::Config>(body)) {
    if (applied.topic.empty()) delta_.broker_settings = true;
    if (!applied.topic.empty()) delta_.topic_settings.insert(applied.topic);
  } else if (std::holds_alternative<record::RegisterBroker>(body) ||
             std::holds_alternative<record::BrokerRegistrationChange>(body) ||
             std::holds_alternative<record::UnregisterBroker>(body)) {
    delta_.brokers = true;
  }
}

void MetadataLoader::on_leader_change(BrokerId /*leader*/, ControllerEpoch /*epoch*/,
                                      EventId cause) {
  leader_found_ = cause;
}

// Raft compares logs only by epochs and offsets. If a majority of the voters has been wiped, it
// uses an epoch a second time, and a node can then join its old records to those of another
// history.
void MetadataLoader::fail(Offset offset, bool is_readable) {
  has_failed_ = true;
  const char* const problem =
      is_readable ? "does not fit the records before it. That happens if the controllers have lost "
                    "their disks, and this node still has the earlier metadata"
                  : "is damaged";
  on_damage_(fmt::format("the record at offset {} of the metadata log {}. Wipe this node, or "
                         "remove its folder {}, and start it again.",
                         offset, problem, raft::kLogFolder),
             is_readable ? leader_found_ : EventId::kNone);
}

}  // namespace brokerlab::kraft
