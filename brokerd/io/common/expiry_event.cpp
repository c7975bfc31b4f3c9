#include "brokerd/io/common/expiry_event.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"

namespace brokerlab::io {

Event expiry_event(const shm::Expiry& expiry) {
  return {.what = event::SessionExpired{.timeout_ms = expiry.timeout / Milliseconds{1},
                                        .deadline_us =
                                            expiry.deadline.time_since_epoch().count() / 1000},
          .cause = expiry.blamed,
          .broker = broker_of_actor(expiry.owner),
          .text = fmt::format("The session of {} expired: no heartbeat for {:g} s.", expiry.owner,
                              in_seconds(expiry.timeout))};
}

}  // namespace brokerlab::io
