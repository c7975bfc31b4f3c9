// All that a heartbeat thread needs of the registry. It never touches the log or the tree, so it
// keeps a session alive however busy the process's main thread is.
#pragma once
#include <memory>
#include <optional>
#include <string>

#include "shm/lab_time.h"
#include "shm/options.h"
#include "shm/sessions.h"
#include "shm/znode.h"

namespace brokerlab::shm {

class Heartbeat {
 public:
  explicit Heartbeat(const std::string& folder, const Options& options = {});
  ~Heartbeat();

  // Moves the deadline to that of a heartbeat sent now. False once the deadline has passed.
  [[nodiscard]] bool beat(SessionId session, Duration timeout, Duration tick = {});
  // Lab time until some session is due to expire: zero if one is overdue and not yet closed,
  // nothing if there is no session or an outage has stopped session time.
  [[nodiscard]] std::optional<Duration> until_next_expiry();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brokerlab::shm
