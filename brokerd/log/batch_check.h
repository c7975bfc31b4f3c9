// What a leader checks in a producer's batch before it appends it. Kafka: LogValidator.
#pragma once
#include <optional>
#include <vector>

#include "brokerd/base/bytes.h"
#include "brokerd/config/settings.h"
#include "brokerd/wire/error.h"

namespace brokerlab {

struct BatchRefusal : Refusal {
  std::vector<std::int32_t> culprits;  // The invalid records, by their place in the batch.
};

// That the bytes are one whole batch. Any broker checks this, leader or not.
[[nodiscard]] std::optional<Refusal> check_framing(const Bytes& batch);

// Also sets the batch's newest timestamp, where the broker's clock or the records demand another.
[[nodiscard]] std::optional<BatchRefusal> admit_batch(const Bytes& batch, const TopicConfig& config,
                                                      std::int64_t unix_time_ms);

}  // namespace brokerlab
