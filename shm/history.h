// One participant's copy of the one history: it follows the log from generation to generation,
// keeps a tree and fires watches as it goes, and appends at the end.
#pragma once
#include <functional>
#include <vector>

#include "shm/hub.h"
#include "shm/log.h"
#include "shm/settings.h"
#include "shm/watches.h"

namespace brokerlab::shm {

class History {
 public:
  History(Hub hub, std::size_t log_bytes);

  [[nodiscard]] const Tree& tree() const { return tree_; }
  [[nodiscard]] Watches& watches() { return watches_; }
  [[nodiscard]] std::vector<Notification> take_notifications();

  void replay();
  bool replay_one();  // False at the end of the log.
  // Appends the record directly after the last one for which `allowed` held. It is asked again,
  // on a fresh tree, each time another writer appends first. False once it says no.
  bool append(const Record& record, const std::function<bool()>& allowed);
  [[nodiscard]] Outcome commit(const Transaction& transaction);

  [[nodiscard]] std::function<void()> sync_job() const;
  void mark_shutdown();

 private:
  struct Room {
    std::uint64_t serial = 0;  // Of the log that it is in.
    std::uint64_t offset = 0;
  };

  [[nodiscard]] bool try_append(const Record& record, Room& room);
  void roll_over(const Record& waiting);
  void follow_seal(std::uint64_t successor);
  void load_newest();

  Hub hub_;
  std::size_t log_bytes_;
  std::uint64_t serial_ = 0;  // Of `log_`.
  std::optional<Log> log_;    // Present from the constructor on.
  Tree tree_;
  Zxid resumed_at_ = 0;  // The last kResume mark.
  Watches watches_;
  std::vector<Notification> notifications_;  // No more than there were watches.
};

}  // namespace brokerlab::shm
