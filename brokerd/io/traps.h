// The lab's traps: each waits for a broker's next request of one kind, and is triggered once.
#pragma once
#include <functional>
#include <optional>

#include "brokerd/base/bytes.h"
#include "brokerd/io/common/trap_rules.h"
#include "brokerd/seam/platform.h"
#include "brokerd/wire/api_key.h"
#include "shm/controls.h"

namespace brokerlab::io {

class Traps {
 public:
  // It is called when the broker is about to be killed, paused or cut off.
  using BeforeSilence = std::function<void(shm::Fault::Action, EventId)>;

  Traps(shm::Controls& controls, BrokerId self, shm::Voters voters, Journal& journal,
        BeforeSilence before_silence);

  // Springs the trap for this request and moment, if there is one. True if it wants a hang-up.
  [[nodiscard]] bool spring(wire::ApiKey api, TrapMoment moment);
  [[nodiscard]] bool is_set(wire::ApiKey api, TrapMoment moment);

 private:
  shm::Controls& controls_;
  BrokerId self_;
  shm::Voters voters_;
  Journal& journal_;
  BeforeSilence before_silence_;
};

}  // namespace brokerlab::io
