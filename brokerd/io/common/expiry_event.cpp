#include "brokerd/io/common/expiry_event.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"
#include "brokerd/events/registry.h"

namespace brokerlab::io {

Event expiry_event(const shm::Expiry& expiry) {
  const std::optional<BrokerId> broker = broker_of_actor(expiry.owner);
  const event::SessionExpired of_broker{
      .timeout_ms = expiry.timeout / Milliseconds{1},
      .deadline_us = expiry.deadline.time_since_epoch().count() / 1000};
  return {.what = broker ? EventDetails(of_broker) : event::ClientSession{expiry.owner, "expired"},
          .cause = expiry.blamed,
          .broker = broker,
          .text = fmt::format("The session of {} expired: no heartbeat for {:g} s.", expiry.owner,
                              in_seconds(expiry.timeout))};
}

}  // namespace brokerlab::io
