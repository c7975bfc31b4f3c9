#include "brokerd/log/record_batch.h"

#include "brokerd/wire/big_endian.h"

namespace brokerlab {
namespace {

constexpr std::size_t kBaseOffsetAt = 0, kLengthAt = 8, kLeaderEpochAt = 12, kMagicAt = 16,
                      kCrcAt = 17, kAttributesAt = 21, kLastOffsetDeltaAt = 23,
                      kBaseTimestampAt = 27, kMaxTimestampAt = 35, kProducerIdAt = 43,
                      kProducerEpochAt = 51, kBaseSequenceAt = 53, kRecordCountAt = 57;
static_assert(kRecordCountAt + sizeof(std::int32_t) == kBatchHeaderBytes);

constexpr std::int8_t kBatchMagic = 2;
constexpr std::int64_t kUncountedBytes = kLeaderEpochAt;  // The length counts what follows it.
constexpr Offset kBaseOffsetMax{INT64_MAX / 2};           // So that adding a delta cannot overflow.

std::uint32_t checksum_of(const char* batch, std::int64_t size) {
  return crc32c({batch + kAttributesAt, static_cast<std::size_t>(size) - kAttributesAt});
}

}  // namespace

std::optional<BatchHeader> parse_batch_header(std::string_view bytes) {
  using wire::load;
  if (bytes.size() < kBatchHeaderBytes || magic_of(bytes) != kBatchMagic) return std::nullopt;
  const char* at = bytes.data();
  const BatchHeader header{.base_offset = load<Offset>(at + kBaseOffsetAt),
                           .size = load<std::int32_t>(at + kLengthAt) + kUncountedBytes,
                           .leader_epoch = load<LeaderEpoch>(at + kLeaderEpochAt),
                           .crc = load<std::uint32_t>(at + kCrcAt),
                           .attributes = load<std::int16_t>(at + kAttributesAt),
                           .last_offset_delta = load<std::int32_t>(at + kLastOffsetDeltaAt),
                           .base_timestamp = load<std::int64_t>(at + kBaseTimestampAt),
                           .max_timestamp = load<std::int64_t>(at + kMaxTimestampAt),
                           .producer_id = load<std::int64_t>(at + kProducerIdAt),
                           .producer_epoch = load<std::int16_t>(at + kProducerEpochAt),
                           .base_sequence = load<std::int32_t>(at + kBaseSequenceAt),
                           .record_count = load<std::int32_t>(at + kRecordCountAt)};
  if (header.size < std::int64_t{kBatchHeaderBytes}) return std::nullopt;
  if (header.base_offset > kBaseOffsetMax || header.base_offset < Offset{0}) return std::nullopt;
  return header;
}

std::optional<BatchHeader> parse_intact_batch(std::string_view bytes) {
  const auto header = parse_batch_header(bytes);
  if (!header || header->size > std::ssize(bytes)) return std::nullopt;
  if (checksum_of(bytes.data(), header->size) != header->crc) return std::nullopt;
  return header;
}

std::optional<int> magic_of(std::string_view bytes) {
  if (bytes.size() <= kMagicAt) return std::nullopt;
  return static_cast<unsigned char>(bytes[kMagicAt]);
}

void stamp_batch(char* batch, Offset base_offset, LeaderEpoch leader_epoch) {
  wire::store(batch + kBaseOffsetAt, base_offset);
  wire::store(batch + kLeaderEpochAt, leader_epoch);
}

void write_batch_header(char* batch, const BatchHeader& header) {
  using wire::store;
  stamp_batch(batch, header.base_offset, header.leader_epoch);
  store(batch + kLengthAt, static_cast<std::int32_t>(header.size - kUncountedBytes));
  store(batch + kMagicAt, kBatchMagic);
  store(batch + kAttributesAt, header.attributes);
  store(batch + kLastOffsetDeltaAt, header.last_offset_delta);
  store(batch + kBaseTimestampAt, header.base_timestamp);
  store(batch + kMaxTimestampAt, header.max_timestamp);
  store(batch + kProducerIdAt, header.producer_id);
  store(batch + kProducerEpochAt, header.producer_epoch);
  store(batch + kBaseSequenceAt, header.base_sequence);
  store(batch + kRecordCountAt, header.record_count);
  store(batch + kCrcAt, checksum_of(batch, header.size));
}

}  // namespace brokerlab
