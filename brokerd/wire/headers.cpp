#include "brokerd/wire/headers.h"

namespace brokerlab::wire {
namespace {

// In a flexible version, a struct with no fields is just a tag section.
struct HeaderTags {
  static void describe(auto& /*wire*/, auto& /*self*/) {}
};

// A client reads the ApiVersions reply before it knows what the broker speaks.
bool response_has_tags(const Api& api) { return api.key != ApiKey::kApiVersions; }

void describe_request_header(auto& wire, auto& header) {
  wire.field(header.key);
  wire.field(header.version);
  wire.field(header.correlation_id);
  wire.field(header.client_id);  // Never compact, even in a flexible version.
}

}  // namespace

RequestHeader read_request_header(Reader& reader) {
  RequestHeader header;
  describe_request_header(reader, header);
  return header;
}

Reader request_reader(const Api& api, std::int16_t version, Bytes after_header) {
  Reader reader(std::move(after_header), version, version >= api.version_flexible);
  HeaderTags tags;
  reader.field(tags);
  return reader;
}

Writer request_writer(const Api& api, const RequestHeader& header) {
  Writer writer(header.version, false);
  describe_request_header(writer, header);
  writer.set_flexible(header.version >= api.version_flexible);
  writer.field(HeaderTags{});
  return writer;
}

Reader response_reader(const Api& api, std::int16_t version, Bytes frame) {
  Reader reader(std::move(frame), version, version >= api.version_flexible);
  std::int32_t correlation_id = 0;
  reader.field(correlation_id);
  HeaderTags tags;
  if (response_has_tags(api)) reader.field(tags);
  return reader;
}

Writer response_writer(const Api& api, const RequestHeader& header) {
  Writer writer(header.version, header.version >= api.version_flexible);
  writer.field(header.correlation_id);
  if (response_has_tags(api)) writer.field(HeaderTags{});
  return writer;
}

std::optional<std::int32_t> correlation_id_of(const Bytes& frame) {
  if (frame.size() < sizeof(std::int32_t)) return std::nullopt;
  return load<std::int32_t>(frame.data());
}

}  // namespace brokerlab::wire
