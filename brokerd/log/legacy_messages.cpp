#include "brokerd/log/legacy_messages.h"

#include <isa-l/crc.h>

#include <vector>

#include "brokerd/log/compression.h"
#include "brokerd/log/records.h"
#include "brokerd/wire/reader.h"

namespace brokerlab {
namespace {

struct ConvertedSet {
  std::vector<Record> records;
  std::vector<Bytes> buffers;  // What the records point into.
  std::int16_t codec = 0;
  std::size_t inflated_bytes = 0;
};

// Null and empty differ here, so Reader's own way with bytes will not do.
std::optional<std::string_view> read_nullable(wire::Reader& reader) {
  const Bytes rest = reader.rest();
  Bytes bytes;
  reader.field(bytes);
  if (!reader.ok() || wire::load<std::int32_t>(rest.data()) < 0) return std::nullopt;
  return bytes.view();
}

bool convert_messages(const Bytes& messages, bool is_nested, ConvertedSet& set);

// A compressed message is a wrapper, whose value is a set of plain messages.
bool convert_message(const Bytes& message, bool is_nested, ConvertedSet& set) {
  wire::Reader reader(message, 0, false);
  std::uint32_t crc = 0;
  std::uint8_t magic = 0;
  std::uint8_t attributes = 0;
  Record record{.offset = Offset{std::ssize(set.records)}, .timestamp = kNoTimestamp};
  reader.field(crc);
  const Bytes checked = reader.rest();
  reader.field(magic);
  reader.field(attributes);
  if (magic == 1) reader.field(record.timestamp);
  record.key = read_nullable(reader);
  record.value = read_nullable(reader);
  const auto* checked_bytes = reinterpret_cast<const unsigned char*>(checked.data());
  if (!reader.ok() || magic > 1 || crc32_gzip_refl(0, checked_bytes, checked.size()) != crc)
    return false;

  const auto codec = static_cast<Compression>(attributes & BatchHeader::kCompressionMask);
  if (codec == Compression::kNone) {
    set.records.push_back(record);
    return std::ssize(set.records) <= wire::kElementsMax;
  }
  std::string inflated;
  if (is_nested || !decompress(codec, record.value.value_or(""), inflated)) return false;
  set.codec = static_cast<std::int16_t>(attributes & BatchHeader::kCompressionMask);
  set.inflated_bytes += inflated.size();
  return set.inflated_bytes <= kInflatedBytesMax &&
         convert_messages(Bytes::copy_of(inflated), true, set);
}

bool convert_messages(const Bytes& messages, bool is_nested, ConvertedSet& set) {
  set.buffers.push_back(messages);
  wire::Reader reader(messages, 0, false);
  while (!reader.rest().empty()) {
    Offset ignored{0};
    Bytes message;
    reader.field(ignored);
    reader.field(message);
    if (!reader.ok() || !convert_message(message, is_nested, set)) return false;
  }
  return true;
}

}  // namespace

std::optional<Bytes> convert_message_set(std::string_view messages) {
  ConvertedSet set;
  if (!convert_messages(Bytes::copy_of(messages), false, set) || set.records.empty())
    return std::nullopt;
  return build_batch({.attributes = set.codec}, set.records);
}

}  // namespace brokerlab
