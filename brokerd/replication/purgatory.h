// Where requests wait: a produce for its replicas, a fetch for records, a new topic for leaders.
// Each names the partitions whose changes may let it finish.
#pragma once
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/seam/clock.h"

namespace brokerlab {

class Purgatory {
 public:
  struct Operation {
    std::function<bool()> is_ready;
    std::function<void()> complete;  // Called once: when it is ready, or at the timeout.
  };

  explicit Purgatory(Clock& clock) : clock_(clock), recheck_(clock) {}

  // Completes it at once if it is ready.
  void park(Operation operation, const std::vector<TopicPartition>& watched, Duration timeout);
  // The waiters are checked after the present task, so they never see a change half made.
  void changed(const TopicPartition& partition);
  void wake(const TopicPartition& partition);  // It does the same, but does not call `on_change`.
  [[nodiscard]] std::size_t size() const { return parked_.size(); }

  std::function<void(const TopicPartition&)> on_change = [](const TopicPartition&) {};

 private:
  using Ticket = std::uint64_t;
  using Waiters = std::map<TopicPartition, std::set<Ticket>>;
  struct Parked {
    explicit Parked(Clock& clock) : timeout(clock) {}
    Operation operation;
    std::vector<Waiters::iterator> watched;
    Timer timeout;
  };

  void recheck();
  void complete(Ticket ticket);

  Clock& clock_;
  std::map<Ticket, Parked> parked_;
  Waiters waiters_;  // No set is empty, and each ticket is in `parked_`.
  std::set<Ticket> to_recheck_;
  Ticket tickets_issued_ = 0;
  Timer recheck_;
};

}  // namespace brokerlab
