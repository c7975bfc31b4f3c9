// One connection to the ZooKeeper port. A session outlives its connections, but a watch does not.
#pragma once
#include <functional>
#include <string>

#include "brokerd/io/common/session_terms.h"
#include "brokerd/wire/writer.h"
#include "shm/watches.h"

namespace brokerlab::gateway {

struct Client {
  io::SessionOwner owner;  // Once it has a session, the name is that session's.
  std::function<void(wire::Frame)> send;

  shm::SessionId session = shm::SessionId::kNone;  // None until its first frame.
  Duration timeout{};
  shm::Watches watches;
  bool is_done = false;  // The connection is to be closed, once all that was sent has left.
  bool has_been_refused = false;  // Only the first refusal of a connection is an event.
};

}  // namespace brokerlab::gateway
