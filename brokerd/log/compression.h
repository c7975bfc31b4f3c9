// The four codecs that a batch's records may be packed with, in the containers that Kafka uses.
#pragma once
#include <cstddef>
#include <string>
#include <string_view>

#include "brokerd/log/record_batch.h"

namespace brokerlab {

// A megabyte can inflate to gigabytes. A batch that would pass this is refused as invalid.
inline constexpr std::size_t kInflatedBytesMax = std::size_t{64} << 20;

// False if `packed` is damaged or too large, or the codec is unknown.
[[nodiscard]] bool decompress(Compression codec, std::string_view packed, std::string& out);
[[nodiscard]] std::string compress(Compression codec, std::string_view plain);

}  // namespace brokerlab
