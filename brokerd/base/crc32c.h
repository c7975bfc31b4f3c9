// The checksum that Kafka uses for record batches.
#pragma once
#include <cstdint>
#include <string_view>

namespace brokerlab {

[[nodiscard]] std::uint32_t crc32c(std::string_view bytes);

}  // namespace brokerlab
