// A marker ends a producer's transaction in one partition. It is a control batch with one record.
// It takes an offset, but clients do not give it to the application. Kafka: EndTransactionMarker.
#pragma once
#include "brokerd/base/bytes.h"
#include "brokerd/log/record_batch.h"

namespace brokerlab {

struct Marker {
  std::int64_t producer_id = kNoProducerId;
  std::int16_t producer_epoch = -1;
  bool commit = false;
  std::int32_t coordinator_epoch = -1;
};

[[nodiscard]] Bytes build_marker(const Marker& marker, std::int64_t unix_time_ms);
// `batch` is a whole batch. Nothing if it is no marker, or if compaction has emptied it.
[[nodiscard]] std::optional<Marker> parse_marker(const BatchHeader& header, std::string_view batch);

}  // namespace brokerlab
