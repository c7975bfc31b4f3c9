#include "brokerd/log/batch_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/log/compression.h"
#include "brokerd/log/records.h"

namespace brokerlab {
namespace {

std::optional<Refusal> check_envelope(const Bytes& batch, const TopicConfig& config) {
  if (magic_of(batch.view()) < 2) {
    return Refusal{Error::kInvalidRecord, "A write needs one record batch, of format 2."};
  }
  const auto header = parse_batch_header(batch.view());
  if (!header) return Refusal{Error::kCorruptMessage, "The batch's header is damaged."};
  if (header->size != std::ssize(batch)) {
    return Refusal{Error::kInvalidRecord, "A write holds exactly one whole batch per partition."};
  }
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
  if ((header.attributes & (BatchHeader::kControl | BatchHeader::kTransactional)) != 0) {
    return Refusal{Error::kInvalidRecord, "This broker has no transactions."};
  }
  if (header.producer_id > kNoProducerId && header.base_sequence < 0) {
    return Refusal{Error::kInvalidRecord, "A batch with a producer id needs a sequence number."};
  }
  if ((header.attributes & BatchHeader::kLogAppendTime) != 0) {
    return Refusal{Error::kInvalidTimestamp, "Only a broker may set LogAppendTime."};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> admit_batch(const Bytes& batch, const TopicConfig& config,
                                   std::int64_t unix_time_ms) {
  if (auto refusal = check_envelope(batch, config)) return refusal;
  BatchHeader header = *parse_batch_header(batch.view());
  if (auto refusal = check_header_fields(header)) return refusal;

  // One batch that consumers cannot decode would stop every one of them for good.
  RecordReader reader(header, batch.view());
  Offset expected{0};
  std::int64_t newest = kNoTimestamp;
  for (; const Record* record = reader.next(); expected = after(expected)) {
    if (record->offset != expected) {
      return Refusal{Error::kInvalidRecord, "The records are not numbered 0, 1, 2 and so on."};
    }
    if (config.compacts && !record->key) {
      return Refusal{Error::kInvalidRecord, "The topic is compacted, so every record needs a key."};
    }
    newest = std::max(newest, record->timestamp);
  }
  if (!reader.ok()) {
    return Refusal{Error::kInvalidRecord,
                   fmt::format("The records are damaged, or inflate to more than {} MiB.",
                               kInflatedBytesMax >> 20)};
  }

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
