// The lab's traps: each waits for a broker's next request of one kind, and goes off once.
#pragma once
#include <functional>
#include <optional>

#include "brokerd/base/bytes.h"
#include "brokerd/seam/platform.h"
#include "brokerd/wire/api_key.h"
#include "shm/controls.h"

namespace brokerlab::io {

class Traps {
 public:
  enum class Moment { kBeforeHandling, kAtReply };

  // `before_silence` is called when the broker is about to be killed, paused or cut off.
  Traps(shm::Controls& controls, BrokerId self, Journal& journal,
        std::function<void(EventId)> before_silence);

  // Springs the trap for this request and moment, if there is one. True if it wants a hang-up.
  [[nodiscard]] bool spring(wire::ApiKey api, Moment moment);
  [[nodiscard]] bool is_set(wire::ApiKey api, Moment moment);

 private:
  shm::Controls& controls_;
  BrokerId self_;
  Journal& journal_;
  std::function<void(EventId)> before_silence_;
};

// The simulator's traps share these two.
[[nodiscard]] std::optional<shm::Fault> take_trap(shm::FaultTable& table, BrokerId broker,
                                                  wire::ApiKey api, Traps::Moment moment);
[[nodiscard]] Event trap_event(const shm::Fault& trap);

}  // namespace brokerlab::io
