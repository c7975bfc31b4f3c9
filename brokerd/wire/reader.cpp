#include "brokerd/wire/reader.h"

#include <limits>

namespace brokerlab::wire {

void Reader::field(std::string& text) {
  std::optional<std::string> nullable;
  field(nullable);
  if (!nullable) ok_ = false;
  text = std::move(nullable).value_or("");
}

void Reader::field(std::optional<std::string>& text) {
  text.reset();
  const std::int64_t size = read_length(sizeof(std::int16_t));
  // Also in flexible versions, so that whatever was read can be written in any version.
  if (size > std::numeric_limits<std::int16_t>::max()) ok_ = false;
  if (size < 0) return;
  if (const char* start = take(size)) text.emplace(start, size);
}

void Reader::field(Bytes& bytes) {
  const std::int64_t size = read_length(sizeof(std::int32_t));
  bytes = size > 0 ? take_slice(size) : Bytes{};
}

void Reader::field(Uuid& id) {
  if (const char* start = take(id.bytes.size())) {
    std::memcpy(id.bytes.data(), start, id.bytes.size());
  }
}

std::uint64_t Reader::read_integer(std::size_t size) {
  const char* const bytes = take(size);
  if (bytes == nullptr) return 0;
  if (size == 1) return load<std::uint8_t>(bytes);
  if (size == 2) return load<std::uint16_t>(bytes);
  return size == 4 ? load<std::uint32_t>(bytes) : load<std::uint64_t>(bytes);
}

void Reader::finish_struct() {
  if (flexible_ && !tags_) read_tags();
  tags_.reset();
}

const char* Reader::take(std::size_t size) {
  if (size > bytes_.size() - position_) ok_ = false;
  if (!ok_) return nullptr;
  return bytes_.data() + std::exchange(position_, position_ + size);
}

Bytes Reader::take_slice(std::int64_t size) {
  const std::size_t start = position_;
  return take(size) != nullptr ? bytes_.slice(start, size) : Bytes{};
}

std::uint32_t Reader::read_varint() {
  std::uint32_t value = 0;
  for (int shift = 0; shift < 32; shift += 7) {
    std::uint8_t byte = 0;
    field(byte);
    value |= static_cast<std::uint32_t>(byte & 0x7f) << shift;
    if ((byte & 0x80) == 0) return value;
  }
  ok_ = false;
  return 0;
}

std::int64_t Reader::read_length(std::size_t classic_width) {
  if (flexible_) return std::int64_t{read_varint()} - 1;
  const char* bytes = take(classic_width);
  if (bytes == nullptr) return -1;
  return classic_width == 2 ? load<std::int16_t>(bytes) : load<std::int32_t>(bytes);
}

std::int64_t Reader::read_count() {
  const std::int64_t count = read_length(sizeof(std::int32_t));
  if (count > 0) spend_elements(count);
  return count;
}

void Reader::spend_elements(std::int64_t count) {
  elements_left_ -= count;
  if (elements_left_ < 0) ok_ = false;
}

void Reader::read_tags() {
  tags_.emplace();
  const std::uint32_t count = read_varint();
  spend_elements(count);
  for (std::uint32_t i = 0; i < count && ok_; ++i) {
    const std::uint32_t tag = read_varint();
    tags_->emplace_back(tag, take_slice(read_varint()));
  }
}

}  // namespace brokerlab::wire
