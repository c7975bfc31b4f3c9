// In KRaft mode a node learns of another's failure only by a timeout. The lab knows the reason, so
// that the timeout's event can name its cause. Real nodes and simulated ones share these rules.
#pragma once
#include "brokerd/base/event.h"
#include "shm/faults.h"
#include "shm/silence.h"

namespace brokerlab::io {

// The note about each node. It outlives the node's process.
class SilenceNotes {
 public:
  virtual ~SilenceNotes() = default;
  [[nodiscard]] virtual shm::Silence get(BrokerId node) const = 0;
  virtual void set(BrokerId node, shm::Silence silence) = 0;

  // Call it for every event that is recorded. A trap's event does not tell what the trap does, so
  // whoever springs a trap calls `set`.
  void follow(const JournalEntry& entry);
};

// Answers Journal::cause_of_silence for the node `self`. Of several obstacles it names the first.
[[nodiscard]] EventId cause_of_silence(const SilenceNotes& notes, const shm::FaultTable& table,
                                       const shm::Voters& voters, BrokerId self, BrokerId from,
                                       BrokerId controller);

}  // namespace brokerlab::io
