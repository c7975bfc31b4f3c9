#include "lab/explain/replay/stopped_disks.h"

#include "brokerd/events/broker.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/quorum.h"
#include "lab/cluster/event_query.h"

namespace brokerlab::lab {

BrokerId StoppedDisks::source_of(BrokerId broker) const {
  return sources_.contains(broker) ? sources_.at(broker) : broker;
}

void StoppedDisks::take(const JournalEntry& entry) {
  const EventDetails& what = entry.event.what;
  const BrokerId broker = subject_of(entry);
  if (what.is<event::Wipe>()) sources_[broker] = kNoBroker;
  if (what.is<event::Powercut>()) without_power_.insert(broker);
  if (what.is<event::Swap>()) {
    const BrokerId first = std::exchange(first_of_swap_, broker);
    if (first == kNoBroker) return;
    const BrokerId source = source_of(first);
    sources_[first] = source_of(broker);
    sources_[broker] = source;
    first_of_swap_ = kNoBroker;
  }
  // From now on the broker posts its own logs.
  if (what.is<event::BrokerRegistered, event::BrokerUnfenced>()) {
    sources_.erase(broker);
    without_power_.erase(broker);
  }
}

BrokerList StoppedDisks::correct(Snapshot& cluster) const {
  std::map<BrokerId, std::vector<ReplicaView>> logs;
  for (const auto& [broker, source] : sources_) {
    const BrokerStatus* const owner = cluster.find(source);
    logs[broker] = owner != nullptr && owner->last_view ? owner->last_view->replicas
                                                        : std::vector<ReplicaView>();
  }
  BrokerList unsure;
  for (BrokerStatus& broker : cluster.brokers) {
    if (broker.view || !broker.last_view) continue;
    if (logs.contains(broker.id)) broker.last_view->replicas = logs[broker.id];
    if (without_power_.contains(source_of(broker.id))) unsure.push_back(broker.id);
  }
  return unsure;
}

}  // namespace brokerlab::lab
