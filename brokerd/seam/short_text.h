// A user's text, such as a client id, in a field of fixed size in the tap's files.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "brokerd/base/crc32c.h"

namespace brokerlab {

template <std::size_t kBytes>
class ShortText {
 public:
  ShortText() = default;
  // A text that is too long is cut. It then ends in "..." and its checksum, so that two long texts
  // with the same beginning stay different.
  explicit ShortText(std::string_view text) : size_(text.copy(letters_.data(), letters_.size())) {
    if (text.size() == size_) return;
    constexpr std::string_view kDigits = "0123456789abcdef";
    auto letter = letters_.rbegin();
    const std::uint32_t checksum = crc32c(text);
    for (int shift = 0; shift < 32; shift += 4) *letter++ = kDigits[(checksum >> shift) & 0xf];
    std::fill_n(letter, 3, '.');
  }

  [[nodiscard]] std::string_view view() const {
    return {letters_.data(), std::min<std::size_t>(size_, letters_.size())};
  }

 private:
  std::array<char, kBytes - 1> letters_{};
  std::uint8_t size_ = 0;
};

}  // namespace brokerlab
