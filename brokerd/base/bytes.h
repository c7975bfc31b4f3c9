// A reference to part of a shared buffer. Taking a slice copies nothing, which lets a record batch
// go from the socket to the log in the buffer that it arrived in.
#pragma once
#include <cassert>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

namespace brokerlab {

class Bytes {
 public:
  Bytes() = default;
  // The contents are not set.
  explicit Bytes(std::size_t size) : buffer_(new char[size]), span_(buffer_.get(), size) {}

  [[nodiscard]] static Bytes copy_of(std::string_view text) {
    Bytes bytes(text.size());
    text.copy(bytes.data(), text.size());
    return bytes;
  }

  [[nodiscard]] Bytes slice(std::size_t start, std::size_t size) const {
    assert(start <= span_.size() && size <= span_.size() - start);
    Bytes part = *this;
    part.span_ = span_.subspan(start, size);
    return part;
  }

  [[nodiscard]] char* data() const { return span_.data(); }
  [[nodiscard]] std::size_t size() const { return span_.size(); }
  [[nodiscard]] bool empty() const { return span_.empty(); }
  [[nodiscard]] std::string_view view() const { return {span_.data(), span_.size()}; }

 private:
  std::shared_ptr<char[]> buffer_;
  std::span<char> span_;
};

}  // namespace brokerlab
