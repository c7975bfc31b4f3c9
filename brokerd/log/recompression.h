// A topic's compression.type. With any value but "producer", the leader packs each batch again.
#pragma once
#include "brokerd/config/settings.h"
#include "brokerd/log/records.h"

namespace brokerlab {

// Nothing if each batch is stored as its producer has packed it.
[[nodiscard]] std::optional<Compression> codec_of(const TopicConfig& config);
// `batch` must have been admitted.
[[nodiscard]] Bytes in_codec_of(const TopicConfig& config, const Bytes& batch);

}  // namespace brokerlab
