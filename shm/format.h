// What all the stored formats have in common: a magic number, a version, checksums, and words
// that many processes change at once.
#pragma once
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <string_view>

#include "shm/files.h"

namespace brokerlab::shm {

static_assert(std::endian::native == std::endian::little);

// Every access is sequentially consistent: none is frequent enough to justify a weaker memory
// order.
using Word = std::atomic<std::uint64_t>;
static_assert(Word::is_always_lock_free && std::atomic<std::uint32_t>::is_always_lock_free);

inline constexpr std::uint32_t kFormatVersion = 1;

struct Preamble {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t checksum;  // Each format says of what.

  [[nodiscard]] static Preamble make(std::string_view magic, std::uint32_t checksum,
                                     std::uint32_t version = kFormatVersion);
};
static_assert(sizeof(Preamble) == 16);

// Refuses a file of another kind, or of a version that is not from 1 to `newest`.
void require_format(const MappedFile& file, std::string_view magic,
                    std::uint32_t newest = kFormatVersion);

// CRC-32C. `before` is the checksum of the bytes that precede these.
[[nodiscard]] std::uint32_t checksum_of(std::string_view bytes, std::uint32_t before = 0);

template <typename T>
[[nodiscard]] std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Never lowers the word, however late the caller is. True if it raised it.
bool raise_to(Word& word, std::uint64_t value);

}  // namespace brokerlab::shm
