// Cuts a stream of bytes into frames: a 32-bit size, then that many bytes.
#pragma once
#include <cstddef>
#include <optional>
#include <span>

#include "brokerd/base/bytes.h"

namespace brokerlab::wire {

class FrameSplitter {
 public:
  explicit FrameSplitter(std::size_t frame_bytes_max) : frame_bytes_max_(frame_bytes_max) {}

  // Where the next bytes from the stream go. Follow it with received().
  [[nodiscard]] std::span<char> space();
  void received(std::size_t size) { end_ += size; }

  // The next whole frame, without its size.
  [[nodiscard]] std::optional<Bytes> next();
  // The size that the next frame claims, if no frame may have it. The stream is then useless.
  [[nodiscard]] std::optional<std::int32_t> bad_size() const;
  [[nodiscard]] std::size_t buffered() const { return end_ - start_; }

 private:
  [[nodiscard]] std::optional<std::int32_t> claimed_size() const;

  std::size_t frame_bytes_max_;
  Bytes buffer_;
  std::size_t start_ = 0;  // The bytes in [start_, end_) have arrived and are in no frame yet.
  std::size_t end_ = 0;
};

}  // namespace brokerlab::wire
