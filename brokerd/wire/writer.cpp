#include "brokerd/wire/writer.h"

#include <limits>

namespace brokerlab::wire {
namespace {

constexpr std::size_t kCopiedBytesMax = 1024;  // Up to here a copy is cheaper than a piece.

}  // namespace

void Writer::field(const std::string& text) {
  // Only an error message that quotes a request's own long string can be cut here.
  const auto fitting = std::string_view(text).substr(0, std::numeric_limits<std::int16_t>::max());
  write_length(static_cast<std::int64_t>(fitting.size()), sizeof(std::int16_t));
  tail_ += fitting;
}

void Writer::field(const std::optional<std::string>& text) {
  if (text) return field(*text);
  write_length(-1, sizeof(std::int16_t));
}

void Writer::field(const Bytes& bytes) {
  write_length(static_cast<std::int64_t>(bytes.size()), sizeof(std::int32_t));
  if (bytes.size() <= kCopiedBytesMax) {
    tail_ += bytes.view();
    return;
  }
  cut_piece();
  pieces_.push_back(bytes);
}

void Writer::field(const Uuid& id) { tail_.append(id.bytes.begin(), id.bytes.end()); }

Frame Writer::finish_frame() {
  cut_piece();
  std::size_t size = 0;
  for (const Bytes& piece : pieces_) size += piece.size();
  store(pieces_.front().data(), static_cast<std::int32_t>(size - sizeof(std::int32_t)));
  return std::move(pieces_);
}

std::string Writer::finish_text() {
  std::string text;
  for (const Bytes& piece : pieces_) text += piece.view();
  text += tail_;
  return text.erase(0, sizeof(std::int32_t));
}

void Writer::write_integer(std::uint64_t value, std::size_t size) {
  char bytes[sizeof(value)];
  store(bytes, value);
  tail_.append(bytes + sizeof(value) - size, size);
}

void Writer::write_varint(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) tail_ += static_cast<char>(value | 0x80);
  tail_ += static_cast<char>(value);
}

void Writer::write_length(std::int64_t length, std::size_t classic_width) {
  if (flexible_) return write_varint(length + 1);
  if (classic_width == 2) return field(static_cast<std::int16_t>(length));
  field(static_cast<std::int32_t>(length));
}

void Writer::write_tags() {
  write_varint(tags_.size());
  for (const auto& [tag, value] : tags_) {
    write_varint(tag);
    write_varint(value.size());
    tail_ += value;
  }
  tags_.clear();
}

void Writer::cut_piece() {
  if (!tail_.empty()) pieces_.push_back(Bytes::copy_of(tail_));
  tail_.clear();
}

}  // namespace brokerlab::wire
