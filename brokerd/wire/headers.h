// What stands before the body of a request and of a response.
#pragma once
#include <optional>
#include <string>

#include "brokerd/wire/api_key.h"
#include "brokerd/wire/reader.h"
#include "brokerd/wire/writer.h"

namespace brokerlab::wire {

struct RequestHeader {
  ApiKey key{};
  std::int16_t version = 0;
  std::int32_t correlation_id = 0;
  std::optional<std::string> client_id;
};

// Leaves `reader` before the header's tags, since only the API can tell whether it has any.
[[nodiscard]] RequestHeader read_request_header(Reader& reader);

// Each returns a reader or writer that stands at the start of the body.
[[nodiscard]] Reader request_reader(const Api& api, std::int16_t version, Bytes after_header);
[[nodiscard]] Writer request_writer(const Api& api, const RequestHeader& header);
[[nodiscard]] Reader response_reader(const Api& api, std::int16_t version, Bytes frame);
[[nodiscard]] Writer response_writer(const Api& api, const RequestHeader& header);

// Of a response frame, without its size.
[[nodiscard]] std::optional<std::int32_t> correlation_id_of(const Bytes& frame);

template <class Request>
[[nodiscard]] Frame encode_request(const Request& request, std::int16_t version,
                                   std::int32_t correlation_id, const std::string& client_id) {
  Writer writer =
      request_writer(Request::kApi, {Request::kApi.key, version, correlation_id, client_id});
  writer.field(request);
  return writer.finish_frame();
}

// Bytes left over are ignored: some clients send them.
template <class Message>
[[nodiscard]] std::optional<Message> decode(Reader reader) {
  Message message;
  reader.field(message);
  if (!reader.ok()) return std::nullopt;
  return message;
}

template <class Request>
[[nodiscard]] auto decode_response(Bytes frame, std::int16_t version) {
  return decode<typename Request::Response>(
      response_reader(Request::kApi, version, std::move(frame)));
}

}  // namespace brokerlab::wire
