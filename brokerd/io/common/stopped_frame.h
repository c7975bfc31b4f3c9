// The tap's note of a frame that a cut has stopped. Real links and simulated ones both make it.
#pragma once
#include <string_view>

#include "brokerd/seam/trace_entry.h"
#include "shm/faults.h"

namespace brokerlab::io {

// `other` is the party at the link's other end. If that is a client, `client_id` names it.
[[nodiscard]] inline TraceEntry stopped_frame(TraceEntry::Kind kind, wire::ApiKey api,
                                              shm::Party other, std::string_view client_id) {
  // It counts as idle, so that retries at a cut cannot push other entries out.
  TraceEntry entry{.api = api, .kind = kind, .is_idle = 1};
  if (other == shm::kClients) {
    entry.client = TraceEntry::Name(client_id);
  } else {
    entry.peer = BrokerId{other};
  }
  return entry;
}

}  // namespace brokerlab::io
