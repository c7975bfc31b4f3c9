#include "brokerd/log/markers.h"

#include "brokerd/log/records.h"
#include "brokerd/wire/big_endian.h"

namespace brokerlab {
namespace {

// The key is a version and a type. The value is a version and the coordinator's epoch.
constexpr std::size_t kMarkerKeyBytes = 4, kMarkerValueBytes = 6, kMarkerVersionBytes = 2;
constexpr std::int16_t kAbortType = 0, kCommitType = 1;

}  // namespace

Bytes build_marker(const Marker& marker, std::int64_t unix_time_ms) {
  std::string key(kMarkerKeyBytes, '\0');
  std::string value(kMarkerValueBytes, '\0');
  wire::store(key.data() + kMarkerVersionBytes, marker.commit ? kCommitType : kAbortType);
  wire::store(value.data() + kMarkerVersionBytes, marker.coordinator_epoch);
  return build_batch({.attributes = BatchHeader::kTransactional | BatchHeader::kControl,
                      .producer_id = marker.producer_id,
                      .producer_epoch = marker.producer_epoch},
                     {{Offset{0}, unix_time_ms, key, value}});
}

std::optional<Marker> parse_marker(const BatchHeader& header, std::string_view batch) {
  if (!header.is_control() || !header.is_transactional()) return std::nullopt;
  RecordReader reader(header, batch);
  const Record* const record = reader.next();
  if (record == nullptr || record->key.value_or("").size() < kMarkerKeyBytes ||
      record->value.value_or("").size() < kMarkerValueBytes) {
    return std::nullopt;
  }
  const auto type = wire::load<std::int16_t>(record->key->data() + kMarkerVersionBytes);
  if (type != kAbortType && type != kCommitType) return std::nullopt;
  return Marker{header.producer_id, header.producer_epoch, type == kCommitType,
                wire::load<std::int32_t>(record->value->data() + kMarkerVersionBytes)};
}

}  // namespace brokerlab
