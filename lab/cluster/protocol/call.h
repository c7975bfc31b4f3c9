// One request to one broker through our own codec, on a connection of its own. The wait for the
// reply has a deadline, says what it is for, and ends on Ctrl-C.
#pragma once
#include <functional>
#include <optional>

#include "brokerd/seam/tap.h"
#include "brokerd/wire/error.h"
#include "brokerd/wire/headers.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

// The broker gave no answer. The message is a sentence that says what happened instead.
struct NoAnswer : Refused {
  NoAnswer(const std::string& what, Error cause)
      : Refused(what + " (" + to_string(cause) + ").", {to_string(cause)}), error(cause) {}
  Error error;  // REQUEST_TIMED_OUT after silence, and NETWORK_EXCEPTION after a reset.
};

// A duration as the timeout field of a request.
[[nodiscard]] std::int32_t in_milliseconds(Duration span);

// The frame of the reply. Throws NoAnswer.
[[nodiscard]] Bytes exchange(Context& context, const BrokerStatus& broker, wire::ApiKey api,
                             const wire::Frame& request, const CallOptions& patience);
[[noreturn]] void throw_garbled_reply(const BrokerStatus& broker);

template <class Request>
[[nodiscard]] typename Request::Response call(Context& context, const BrokerStatus& broker,
                                              const Request& request, const CallOptions& patience,
                                              std::int16_t version = Request::kApi.version_max) {
  constexpr wire::Api kApi = Request::kApi;
  const wire::Frame frame = wire::encode_request(request, version, 1, kClientId);
  const Bytes reply = exchange(context, broker, kApi.key, frame, patience);
  if (!patience.expects_reply) return {};
  auto response = wire::decode_response<Request>(reply, version);
  if (!response) throw_garbled_reply(broker);
  return std::move(*response);
}

// Ends the command with a broker's error, and with its explanation if it gave one.
[[noreturn]] void throw_refusal(const std::string& what, Error error,
                                const std::optional<std::string>& explanation);

}  // namespace brokerlab::lab
