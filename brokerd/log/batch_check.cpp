#include "brokerd/log/batch_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/log/compression.h"
#include "brokerd/log/records.h"

namespace brokerlab {
namespace {

// Otherwise a small batch could ask for a reply of gigabytes.
constexpr std::size_t kCulpritsMax = 1000;

std::optional<Refusal> check_envelope(const Bytes& batch, const TopicConfig& config) {
  if (auto refusal = check_framing(batch)) return refusal;
  const auto header = parse_batch_header(batch.view());
  if (header->base_offset != Offset{0}) {
    return Refusal{Error::kInvalidRecord, "A producer's batch starts at offset 0."};
  }
  if (header->size > config.batch_bytes_max) {
    return Refusal{Error::kMessageTooLarge,
                   fmt::format("The batch has {} bytes, and max.message.bytes is {}.", header->size,
                               config.batch_bytes_max)};
  }
  if (!parse_intact_batch(batch.view())) {
    return Refusal{Error::kCorruptMessage, "The batch's CRC does not match its bytes."};
  }
  if (header->size > config.segment_bytes) {
    return Refusal{Error::kRecordListTooLarge, "The batch is larger than segment.bytes."};
  }
  return std::nullopt;
}

std::optional<Refusal> check_header_fields(const BatchHeader& header) {
  if (header.record_count < 1 || header.record_count - 1 != header.last_offset_delta) {
    return Refusal{Error::kInvalidRecord, "The batch's record count does not match its offsets."};
  }
  if (header.is_control()) {
    return Refusal{Error::kInvalidRecord, "A producer may not write a control batch."};
  }
  if (header.is_transactional() && header.producer_id <= kNoProducerId) {
    return Refusal{Error::kInvalidRecord, "A batch in a transaction needs a producer id."};
  }
  if (header.producer_id > kNoProducerId && header.base_sequence < 0) {
    return Refusal{Error::kInvalidRecord, "A batch with a producer id needs a sequence number."};
  }
  return std::nullopt;
}

bool is_out_of_time(std::int64_t timestamp, const TopicConfig& config, std::int64_t now_ms) {
  if (config.log_append_time || timestamp == kNoTimestamp) return false;
  if (timestamp > now_ms) return timestamp - now_ms > config.timestamp_ahead_max_ms;
  return config.timestamp_behind_max_ms != INT64_MAX &&
         timestamp < now_ms - config.timestamp_behind_max_ms;
}

// One batch that consumers cannot decode would block every consumer permanently.
std::optional<BatchRefusal> check_records(const Bytes& batch, const BatchHeader& header,
                                          const TopicConfig& config, std::int64_t now_ms,
                                          std::int64_t& newest) {
  RecordReader reader(header, batch.view());
  if (reader.is_undecodable()) {
    return BatchRefusal{{Error::kUnknownServerError,
                         fmt::format("The records cannot be inflated, or are then over {} MiB.",
                                     kInflatedBytesMax >> 20)}};
  }
  const bool sets_append_time = (header.attributes & BatchHeader::kLogAppendTime) != 0;
  std::vector<std::int32_t> culprits;
  bool has_wrong_time = false;
  for (std::int32_t place = 0; const Record* record = reader.next(); ++place) {
    if (record->offset != Offset{place}) {
      return BatchRefusal{
          {Error::kInvalidRecord, "The records are not numbered 0, 1, 2 and so on."}};
    }
    const bool lacks_key = config.compacts && !record->key;
    const bool is_off = !lacks_key && is_out_of_time(record->timestamp, config, now_ms);
    has_wrong_time = has_wrong_time || is_off;
    const bool is_at_fault = sets_append_time || lacks_key || is_off;
    if (is_at_fault && culprits.size() < kCulpritsMax) culprits.push_back(place);
    newest = std::max(newest, record->timestamp);
  }
  if (!reader.ok()) return BatchRefusal{{Error::kInvalidRecord, "The records are damaged."}};
  if (culprits.empty()) return std::nullopt;
  if (sets_append_time) {
    return BatchRefusal{{Error::kInvalidTimestamp, "Only a broker may set LogAppendTime."},
                        culprits};
  }
  if (has_wrong_time) {
    return BatchRefusal{
        {Error::kInvalidTimestamp,
         fmt::format("A timestamp is too far from the broker's time, {}. See "
                     "message.timestamp.after.max.ms and message.timestamp.before.max.ms.",
                     now_ms)},
        culprits};
  }
  return BatchRefusal{
      {Error::kInvalidRecord, "The topic is compacted, so every record needs a key."}, culprits};
}

}  // namespace

std::optional<Refusal> check_framing(const Bytes& batch) {
  if (magic_of(batch.view()) < 2) {
    return Refusal{Error::kInvalidRecord, "A write needs one record batch, of format 2."};
  }
  const auto header = parse_batch_header(batch.view());
  if (!header) return Refusal{Error::kCorruptMessage, "The batch's header is damaged."};
  if (header->size != std::ssize(batch)) {
    return Refusal{Error::kInvalidRecord, "A write holds exactly one whole batch per partition."};
  }
  return std::nullopt;
}

std::optional<BatchRefusal> admit_batch(const Bytes& batch, const TopicConfig& config,
                                        std::int64_t unix_time_ms) {
  if (const auto refusal = check_envelope(batch, config)) return BatchRefusal{*refusal};
  BatchHeader header = *parse_batch_header(batch.view());
  if (const auto refusal = check_header_fields(header)) return BatchRefusal{*refusal};
  std::int64_t newest = kNoTimestamp;
  if (auto refusal = check_records(batch, header, config, unix_time_ms, newest)) return refusal;

  if (config.log_append_time) {
    header.attributes |= BatchHeader::kLogAppendTime;
    newest = unix_time_ms;
  }
  if (config.log_append_time || newest != header.max_timestamp) {
    header.max_timestamp = newest;
    write_batch_header(batch.data(), header);
  }
  return std::nullopt;
}

}  // namespace brokerlab
