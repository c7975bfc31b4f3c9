#include "brokerd/replication/purgatory.h"

#include <cassert>
#include <utility>

namespace brokerlab {

void Purgatory::park(Operation operation, const std::vector<TopicPartition>& watched,
                     Duration timeout) {
  if (operation.is_ready()) return operation.complete();
  const Ticket ticket = ++tickets_issued_;
  Parked& parked = parked_.try_emplace(ticket, clock_).first->second;
  parked.operation = std::move(operation);
  for (const TopicPartition& partition : watched) {
    const auto waiters = waiters_.try_emplace(partition).first;
    if (waiters->second.insert(ticket).second) parked.watched.push_back(waiters);
  }
  parked.timeout.start(timeout, [this, ticket] { complete(ticket); });
}

void Purgatory::changed(const TopicPartition& partition) {
  on_change(partition);
  wake(partition);
}

void Purgatory::wake(const TopicPartition& partition) {
  const auto waiters = waiters_.find(partition);
  if (waiters == waiters_.end()) return;
  to_recheck_.insert(waiters->second.begin(), waiters->second.end());
  if (!recheck_.running()) recheck_.start(Duration::zero(), [this] { recheck(); });
}

void Purgatory::recheck() {
  for (const Ticket ticket : std::exchange(to_recheck_, {})) {
    const auto parked = parked_.find(ticket);
    if (parked != parked_.end() && parked->second.operation.is_ready()) complete(ticket);
  }
}

void Purgatory::complete(Ticket ticket) {
  const auto parked = parked_.extract(ticket);
  assert(parked);
  for (const Waiters::iterator waiters : parked.mapped().watched) {
    waiters->second.erase(ticket);
    if (waiters->second.empty()) waiters_.erase(waiters);
  }
  parked.mapped().operation.complete();
}

}  // namespace brokerlab
