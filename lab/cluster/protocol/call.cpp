#include "lab/cluster/protocol/call.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::lab {

std::int32_t in_milliseconds(Duration span) {
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(span / Milliseconds(1), 1, INT32_MAX));
}

Bytes exchange(Context& context, const BrokerStatus& broker, wire::ApiKey api,
               const wire::Frame& request, const CallOptions& patience) {
  require_broker(broker);
  // A stopped broker's port may have passed to another program, even to a broker of another lab.
  if (broker.state == ProcessState::kStopped) {
    throw NoAnswer(fmt::format("Broker {} is not running", broker.id), Error::kNetworkException);
  }
  const Duration began = context.client_time();
  const auto [reply, breakage] =
      context.clients().exchange(context, broker, api, request, patience);
  if (reply) return *reply;
  if (!breakage.empty()) {
    throw NoAnswer(fmt::format("Broker {} at {} did not answer: {}", broker.id,
                               printable(to_string(broker.endpoint)), lower_case(breakage)),
                   Error::kNetworkException);
  }
  throw NoAnswer(
      fmt::format("Broker {} did not answer {} within {}", broker.id, to_string(api),
                  format_duration(std::min(context.client_time() - began, patience.timeout))),
      Error::kRequestTimedOut);
}

void throw_garbled_reply(const BrokerStatus& broker) {
  throw std::runtime_error(
      fmt::format("What answered at {} does not speak Kafka's protocol. Look at `ctl logs {}`.",
                  printable(to_string(broker.endpoint)), broker.id));
}

void throw_refusal(const std::string& what, Error error,
                   const std::optional<std::string>& explanation) {
  const std::string detail = explanation ? " " + printable(*explanation) : "";
  throw Refused(fmt::format("{}: {}.{}", what, to_string(error), detail), {to_string(error)});
}

}  // namespace brokerlab::lab
