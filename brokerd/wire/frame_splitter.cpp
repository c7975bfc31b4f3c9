#include "brokerd/wire/frame_splitter.h"

#include <algorithm>

#include "brokerd/wire/big_endian.h"

namespace brokerlab::wire {
namespace {

constexpr std::size_t kSizeBytes = sizeof(std::int32_t);
constexpr std::size_t kFirstReadBytes = 1000;
// A claimed size is trusted up to this limit. Beyond it, the buffer grows only as bytes really
// arrive.
constexpr std::size_t kTrustedBytesMax = std::size_t{2} << 20;

}  // namespace

std::span<char> FrameSplitter::space() {
  if (end_ == buffer_.size()) {
    std::size_t wanted = buffered() + std::max(kFirstReadBytes, buffered());
    const auto claimed = claimed_size();
    if (claimed && !bad_size() && kSizeBytes + *claimed > buffered()) {
      wanted = std::min(kSizeBytes + *claimed, std::max(kTrustedBytesMax, 2 * buffered()));
    }
    Bytes larger(wanted);
    std::copy_n(buffer_.data() + start_, buffered(), larger.data());
    buffer_ = std::move(larger);
    end_ = buffered();
    start_ = 0;
  }
  return {buffer_.data() + end_, buffer_.size() - end_};
}

std::optional<Bytes> FrameSplitter::next() {
  const auto claimed = claimed_size();
  if (!claimed || bad_size() || buffered() < kSizeBytes + *claimed) return std::nullopt;
  Bytes frame = buffer_.slice(start_ + kSizeBytes, *claimed);
  start_ += kSizeBytes + *claimed;
  if (buffered() == 0) {  // An idle connection holds no buffer.
    buffer_ = {};
    start_ = end_ = 0;
  }
  return frame;
}

std::optional<std::int32_t> FrameSplitter::bad_size() const {
  const auto claimed = claimed_size();
  if (claimed && (*claimed < 0 || static_cast<std::size_t>(*claimed) > frame_bytes_max_)) {
    return claimed;
  }
  return std::nullopt;
}

std::optional<std::int32_t> FrameSplitter::claimed_size() const {
  if (buffered() < kSizeBytes) return std::nullopt;
  return load<std::int32_t>(buffer_.data() + start_);
}

}  // namespace brokerlab::wire
