#include "brokerd/raft/log_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "brokerd/base/text.h"
#include "brokerd/log/records.h"
#include "brokerd/log/segment.h"
#include "brokerd/wire/headers.h"

namespace brokerlab::raft {
namespace {

constexpr std::string_view kCheckpointSuffix = ".checkpoint";
constexpr std::size_t kSnapshotBatchRecords = 1000;

enum class ControlType : char { kLeaderChange = 2, kSnapshotHeader = 3, kSnapshotFooter = 4 };

struct LeaderChangeMessage {
  struct ListedVoter {
    BrokerId id = kNoBroker;
    static void describe(auto& wire, auto& self) { wire.field(self.id); }
  };
  std::int16_t version = 0;
  BrokerId leader = kNoBroker;
  std::vector<ListedVoter> voters;
  std::vector<ListedVoter> granting_voters;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.leader);
    wire.field(self.voters);
    wire.field(self.granting_voters);
  }
};

struct SnapshotHeaderMessage {
  std::int16_t version = 0;
  std::int64_t last_record_ms = 0;
  static void describe(auto& wire, auto& self) {
    wire.field(self.version);
    wire.field(self.last_record_ms);
  }
};

struct SnapshotFooterMessage {
  std::int16_t version = 0;
  static void describe(auto& wire, auto& self) { wire.field(self.version); }
};

// Two bytes of version, and two of type.
std::string control_key(ControlType type) { return {0, 0, 0, static_cast<char>(type)}; }

template <class Message>
Bytes control_batch(ControlType type, const Message& message, std::int64_t timestamp_ms) {
  wire::Writer writer(0, true);
  writer.field(message);
  const std::string key = control_key(type);
  const std::string value = writer.finish_text();
  return build_batch({.attributes = BatchHeader::kControl},
                     {{.timestamp = timestamp_ms, .key = key, .value = value}});
}

Bytes batch_of_values(std::span<const std::string> values, std::int64_t timestamp_ms) {
  std::vector<Record> records;
  records.reserve(values.size());
  for (const std::string& value : values)
    records.push_back({Offset{std::ssize(records)}, timestamp_ms, std::nullopt, value});
  return build_batch({}, records);
}

std::optional<LeaderChange> decode_leader_change(std::string_view value) {
  const auto message =
      wire::decode<LeaderChangeMessage>(wire::Reader(Bytes::copy_of(value), 0, true));
  if (!message || message->version != 0) return std::nullopt;
  LeaderChange change{.leader = message->leader};
  for (const auto& voter : message->voters) change.voters.push_back(voter.id);
  for (const auto& voter : message->granting_voters) change.granting_voters.push_back(voter.id);
  return change;
}

bool begins_with_control_record(std::string_view bytes, ControlType type) {
  const auto header = parse_intact_batch(bytes);
  if (!header || (header->attributes & BatchHeader::kControl) == 0) return false;
  RecordReader reader(*header, bytes.substr(0, header->size));
  const Record* const first = reader.next();
  return first != nullptr && first->key == control_key(type);
}

}  // namespace

Bytes encode_batch(const std::vector<std::string>& values, std::int64_t timestamp_ms) {
  return batch_of_values(values, timestamp_ms);
}

Bytes encode_batch(const LeaderChange& change, std::int64_t timestamp_ms) {
  LeaderChangeMessage message{.leader = change.leader};
  for (const BrokerId voter : change.voters) message.voters.push_back({voter});
  for (const BrokerId voter : change.granting_voters) message.granting_voters.push_back({voter});
  return control_batch(ControlType::kLeaderChange, message, timestamp_ms);
}

std::optional<StoredBatch> take_batch(std::string_view& bytes) {
  const auto header = parse_intact_batch(bytes);
  if (!header || header->record_count < 1 || header->last_offset_delta != header->record_count - 1)
    return std::nullopt;
  StoredBatch stored{.batch = {header->base_offset, header->end_offset()},
                     .epoch = ControllerEpoch{raw(header->leader_epoch)},
                     .timestamp_ms = header->max_timestamp};
  RecordReader reader(*header, bytes.substr(0, header->size));
  while (const Record* record = reader.next()) {
    const std::string_view value = record->value.value_or("");
    if ((header->attributes & BatchHeader::kControl) == 0) {
      stored.batch.values.emplace_back(value);
    } else if (record->key == control_key(ControlType::kLeaderChange)) {
      stored.leader_change = decode_leader_change(value);
    }
  }
  if (!reader.ok()) return std::nullopt;
  bytes.remove_prefix(header->size);
  return stored;
}

std::string snapshot_file_name(SnapshotId id) {
  return offset_file_name(id.end, fmt::format("-{:010}{}", raw(id.epoch), kCheckpointSuffix));
}

std::vector<SnapshotId> snapshots_among(const std::vector<std::string>& names) {
  std::vector<SnapshotId> ids;
  for (const std::string_view name : names) {
    const auto parts = split(name.substr(0, name.find('.')), '-');
    if (parts.size() != 2) continue;
    const auto end = parse_integer(parts[0]);
    const auto epoch = parse_integer(parts[1]);
    if (!end || !epoch || *end <= 0 || *end > INT64_MAX / 2) continue;
    const SnapshotId id{Offset{*end}, static_cast<LeaderEpoch>(*epoch)};
    if (snapshot_file_name(id) == name) ids.push_back(id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::string encode_snapshot(SnapshotId id, const std::vector<std::string>& values,
                            std::int64_t last_record_ms, std::int64_t now_ms) {
  std::string file;
  Offset next{0};
  const auto add = [&](const Bytes& batch) {
    stamp_batch(batch.data(), next, id.epoch);
    next = parse_batch_header(batch.view())->end_offset();
    file += batch.view();
  };
  add(control_batch(ControlType::kSnapshotHeader,
                    SnapshotHeaderMessage{.last_record_ms = last_record_ms}, now_ms));
  for (std::span rest(values); !rest.empty();) {
    const std::size_t count = std::min(rest.size(), kSnapshotBatchRecords);
    add(batch_of_values(rest.first(count), now_ms));
    rest = rest.subspan(count);
  }
  add(control_batch(ControlType::kSnapshotFooter, SnapshotFooterMessage{}, now_ms));
  return file;
}

std::optional<Snapshot> decode_snapshot(SnapshotId id, std::string_view file) {
  if (!begins_with_control_record(file, ControlType::kSnapshotHeader)) return std::nullopt;
  Snapshot snapshot{.end = id.end};
  while (!begins_with_control_record(file, ControlType::kSnapshotFooter)) {
    std::optional<StoredBatch> stored = take_batch(file);
    if (!stored) return std::nullopt;
    std::ranges::move(stored->batch.values, std::back_inserter(snapshot.values));
  }
  return snapshot;
}

}  // namespace brokerlab::raft
