// Kafka's record batch, format 2: the unit that is sent, stored and replicated. A broker reads its
// 61-byte header and mostly leaves the records behind it alone. docs/formats.md has the layout.
#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "brokerd/base/crc32c.h"
#include "brokerd/base/ids.h"

namespace brokerlab {

inline constexpr std::size_t kBatchHeaderBytes = 61;
inline constexpr std::int64_t kNoProducerId = -1;
inline constexpr std::int64_t kNoTimestamp = -1;

enum class Compression : std::int8_t { kNone, kGzip, kSnappy, kLz4, kZstd };

struct BatchHeader {
  Offset base_offset{0};
  std::int64_t size = 0;  // Of the whole batch.
  LeaderEpoch leader_epoch = kNoLeaderEpoch;
  std::uint32_t crc = 0;
  std::int16_t attributes = 0;
  std::int32_t last_offset_delta = 0;
  std::int64_t base_timestamp = kNoTimestamp;
  std::int64_t max_timestamp = kNoTimestamp;
  std::int64_t producer_id = kNoProducerId;
  std::int16_t producer_epoch = -1;
  std::int32_t base_sequence = -1;
  std::int32_t record_count = 0;

  static constexpr std::int16_t kCompressionMask = 0x07, kLogAppendTime = 0x08,
                                kTransactional = 0x10, kControl = 0x20;
  // The base timestamp is the time from which compaction may drop the batch's tombstones.
  static constexpr std::int16_t kDeleteHorizon = 0x40;

  [[nodiscard]] Offset last_offset() const { return base_offset + last_offset_delta; }
  [[nodiscard]] Offset end_offset() const { return last_offset() + 1; }
  [[nodiscard]] bool is_transactional() const { return (attributes & kTransactional) != 0; }
  [[nodiscard]] bool is_control() const { return (attributes & kControl) != 0; }
  [[nodiscard]] Compression compression() const {
    return static_cast<Compression>(attributes & kCompressionMask);
  }
};

// The header that `bytes` starts with; the rest of the batch need not be there. Nothing if the
// bytes are too few, or are no header of format 2.
[[nodiscard]] std::optional<BatchHeader> parse_batch_header(std::string_view bytes);
// The same, but only if the whole batch is there and its checksum is right.
[[nodiscard]] std::optional<BatchHeader> parse_intact_batch(std::string_view bytes);
// The format that `bytes` claims to be in. All of Kafka's formats keep it in the same place.
[[nodiscard]] std::optional<int> magic_of(std::string_view bytes);

// What a leader adds to a producer's batch. Both lie outside the checksum.
void stamp_batch(char* batch, Offset base_offset, LeaderEpoch leader_epoch);
// Writes all of the header, with a checksum over the `header.size` bytes at `batch`.
void write_batch_header(char* batch, const BatchHeader& header);

}  // namespace brokerlab
