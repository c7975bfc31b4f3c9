// Fixed-width integers, most significant byte first, as Kafka writes them on the wire and on disk.
#pragma once
#include <cstddef>
#include <cstdint>

namespace brokerlab::wire {

template <class Integer>
[[nodiscard]] Integer load(const char* bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < sizeof(Integer); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[i]);
  }
  return static_cast<Integer>(value);
}

template <class Integer>
void store(char* bytes, Integer integer) {
  auto value = static_cast<std::uint64_t>(integer);  // NOLINT(bugprone-signed-char-misuse)
  for (std::size_t i = sizeof(Integer); i-- > 0; value >>= 8) bytes[i] = static_cast<char>(value);
}

}  // namespace brokerlab::wire
