#include "brokerd/kraft/metadata/records.h"

#include <cassert>

#include "brokerd/wire/headers.h"

namespace brokerlab::kraft {
namespace {

// A value begins with this, the record's type and its version. All three are varints, and so far
// each of them fits into one byte.
constexpr char kFrameVersion = 1;
constexpr std::size_t kFrameBytes = 3;

template <class Body>
struct WithOrigin {
  Body& body;
  std::conditional_t<std::is_const_v<Body>, const std::optional<Origin>, std::optional<Origin>>&
      origin;
  static void describe(auto& wire, auto& self) {
    std::remove_const_t<Body>::describe(wire, self.body);
    wire.tagged(wire::kCauseTag, self.origin);
  }
};

RecordType type_of(const auto& body) { return body.kType; }
// Kafka writes the oldest version that has the fields which are in use.
RecordType type_of(const record::BrokerRegistrationChange& body) {
  return {body.kType.id, static_cast<std::uint8_t>(body.is_shutting_down ? 1 : 0)};
}

std::string encode_body(const record::Other& /*body*/, const std::optional<Origin>& /*origin*/) {
  assert(false);
  return "";
}

template <class Body>
std::string encode_body(const Body& body, const std::optional<Origin>& origin) {
  const RecordType type = type_of(body);
  wire::Writer writer(type.version, true);
  writer.field(kFrameVersion);
  writer.field(type.id);
  writer.field(type.version);
  writer.field(WithOrigin<const Body>{body, origin});
  return writer.finish_text();
}

// It tries each alternative of AnyRecord from `kIndex` on.
template <std::size_t kIndex = 1>
std::optional<LogEntry> decode_body(RecordType type, std::string_view bytes) {
  if constexpr (kIndex == std::variant_size_v<AnyRecord>) {
    return LogEntry{record::Other{type}};
  } else {
    using Body = std::variant_alternative_t<kIndex, AnyRecord>;
    if (type.id != Body::kType.id) return decode_body<kIndex + 1>(type, bytes);
    if (type.version > Body::kType.version) return std::nullopt;
    LogEntry entry;
    WithOrigin<Body> fields{entry.record.emplace<Body>(), entry.origin};
    wire::Reader reader(Bytes::copy_of(bytes), type.version, true);
    reader.field(fields);
    return reader.ok() ? std::optional(std::move(entry)) : std::nullopt;
  }
}

}  // namespace

std::string encode_entry(const LogEntry& entry) {
  return std::visit([&](const auto& body) { return encode_body(body, entry.origin); },
                    entry.record);
}

std::optional<LogEntry> decode_entry(std::string_view value) {
  if (value.size() < kFrameBytes || value[0] != kFrameVersion) return std::nullopt;
  const RecordType type{static_cast<std::uint8_t>(value[1]), static_cast<std::uint8_t>(value[2])};
  return decode_body(type, value.substr(kFrameBytes));
}

}  // namespace brokerlab::kraft
