// The event that tells of an expired session, for the real registry and the simulated one.
#pragma once
#include "brokerd/base/event.h"
#include "shm/sessions.h"

namespace brokerlab::io {

[[nodiscard]] Event expiry_event(const shm::Expiry& expiry);

}  // namespace brokerlab::io
