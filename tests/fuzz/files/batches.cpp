// Record batches in every compression, the older message sets, and the records that a coordinator
// keeps in __consumer_offsets.
#include <isa-l/crc.h>

#include "brokerd/coordinator/group_records.h"
#include "brokerd/log/batch_check.h"
#include "brokerd/log/compression.h"
#include "brokerd/log/legacy_messages.h"
#include "brokerd/log/records.h"
#include "brokerd/wire/writer.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

enum BatchParser { kBatch, kMessageSet, kGroupRecord, kBatchParsers };

// Everything about its records, as text. It must be readable to its end.
std::string records_in(const Bytes& batch) {
  const auto header = parse_intact_batch(batch.view());
  require(header && header->size == std::ssize(batch), "the batch is intact");
  const auto shown = [](auto bytes) { return bytes ? '+' + std::string(*bytes) : "null"; };
  std::string text;
  RecordReader reader(*header, batch.view());
  while (const Record* record = reader.next()) {
    text += std::to_string(raw(record->offset)) + ' ' + std::to_string(record->timestamp) +
            shown(record->key) + shown(record->value);
    for (const auto& [name, value] : record->headers) text += std::string(name) + shown(value);
  }
  require(reader.ok(), "its records can be read");
  return text;
}

void try_batch(const Bytes& batch, unsigned options) {
  const TopicConfig config{.batch_bytes_max = 1 << 20,
                           .segment_bytes = 1 << 20,
                           .log_append_time = (options & 1) != 0,
                           .compacts = (options & 2) != 0};
  if (admit_batch(batch, config, 1000)) return;
  const std::string admitted = records_in(batch);
  const BatchHeader header = *parse_batch_header(batch.view());
  RecordReader reader(header, batch.view());
  std::vector<Record> records;
  while (const Record* record = reader.next()) records.push_back(*record);
  require(records_in(build_batch(header, records)) == admitted, "compaction can build it again");
}

// Each message has an offset and a size, and then a CRC-32 of its rest.
std::string with_mended_messages(std::string messages) {
  for (std::size_t at = 12; at + 4 <= messages.size();) {
    const auto size = wire::load<std::uint32_t>(&messages[at - 4]);
    if (size < 4 || size > messages.size() - at) break;
    const auto* checked = reinterpret_cast<const unsigned char*>(messages.data() + at + 4);
    wire::store(&messages[at], crc32_gzip_refl(0, checked, size - 4));
    at += size + 12;
  }
  return messages;
}

std::string message_of(std::int8_t magic, std::int8_t codec, std::string_view value) {
  wire::Writer message(0, false);
  message.field(std::uint32_t{0});
  message.field(magic);
  message.field(codec);
  if (magic == 1) message.field(std::int64_t{10});
  message.field(Bytes::copy_of("key"));
  message.field(Bytes::copy_of(value));
  wire::Writer set(0, false);
  set.field(Offset{0});
  set.field(Bytes::copy_of(message.finish_text()));
  return with_mended_messages(set.finish_text());
}

std::vector<std::string> records_of(const StoredGroups& groups) {
  std::vector<std::string> parts;
  for (const auto& [id, group] : groups) {
    if (group.metadata) parts.insert(parts.end(), {group_key(id), group_value(*group.metadata)});
    for (const auto& [partition, committed] : group.offsets) {
      parts.insert(parts.end(), {offset_key(id, partition), offset_value(committed)});
    }
  }
  return parts;
}

// Keys and values in turn. An empty value deletes.
bool replay_all(StoredGroups& groups, const std::vector<std::string>& parts) {
  bool all_known = true;
  for (std::size_t i = 0; i + 1 < parts.size(); i += 2) {
    const auto value = parts[i + 1].empty() ? std::nullopt : std::optional(parts[i + 1]);
    all_known = replay_record(groups, parts[i], value) && all_known;
  }
  return all_known;
}

void try_group_records(std::string_view input) {
  StoredGroups groups;
  replay_all(groups, split_parts(input));
  StoredGroups again;
  require(replay_all(again, records_of(groups)), "what a coordinator writes, the next one reads");
  require(records_of(again) == records_of(groups), "and it reads the same");
}

void run_batches(std::string_view input) {
  const unsigned choice = take_byte(input);
  if (choice % kBatchParsers == kGroupRecord) return try_group_records(input);
  if (choice % kBatchParsers == kBatch) {
    const Bytes batch = Bytes::copy_of(input);
    if (choice < 128) mend_batches({batch.data(), batch.size()});
    try_batch(batch, choice / kBatchParsers);
  } else if (const auto batch = convert_message_set(with_mended_messages(std::string(input)))) {
    static_cast<void>(records_in(*batch));
    try_batch(*batch, choice / kBatchParsers);
  }
}

Seeds batch_seeds() {
  Seeds seeds;
  for (std::int8_t codec = 0; codec <= raw(Compression::kZstd); ++codec) {
    seeds.push_back(with_byte(kBatch, sample_batch(codec, 7).view()));
    for (std::int8_t magic = 0; magic <= 1; ++magic) {
      const std::string plain = message_of(magic, 0, "a") + message_of(magic, 0, "b");
      seeds.push_back(with_byte(
          kMessageSet,
          codec == 0 ? plain : message_of(magic, codec, compress(Compression{codec}, plain))));
    }
  }
  const GroupMember member{.client_id = "c", .protocols = {{"range", Bytes::copy_of("topics")}}};
  const GroupMetadata group{.id = "g",
                            .protocol_type = "consumer",
                            .protocol = "range",
                            .leader = "m",
                            .members = {{"m", member}}};
  const CommittedOffsets offsets{{{"t", 0}, {.offset = Offset{5}, .metadata = "note"}},
                                 {{"t", 1}, {.expire_time_ms = 9}}};
  seeds.push_back(with_byte(kGroupRecord, join_parts(records_of({{"g", {group, offsets}}}))));
  return seeds;
}

const Target kBatches("batches", run_batches, batch_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
