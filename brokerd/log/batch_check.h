// What a leader demands of a producer's batch before it appends it. Kafka: LogValidator.
#pragma once
#include <optional>

#include "brokerd/base/bytes.h"
#include "brokerd/config/settings.h"
#include "brokerd/wire/error.h"

namespace brokerlab {

// Also sets the batch's newest timestamp, where the broker's clock or the records demand another.
[[nodiscard]] std::optional<Refusal> admit_batch(const Bytes& batch, const TopicConfig& config,
                                                 std::int64_t unix_time_ms);

}  // namespace brokerlab
