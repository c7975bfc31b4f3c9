// What ctl has done to the disks of stopped brokers. Such a broker is drawn with the logs that it
// last posted, and those are wrong after a wipe, a swap or a power cut.
#pragma once
#include <map>
#include <set>

#include "brokerd/base/event.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

class StoppedDisks {
 public:
  void take(const JournalEntry& entry);
  // Corrects the `last_view` of each broker. It returns those whose logs may be shorter than that.
  [[nodiscard]] BrokerList correct(Snapshot& cluster) const;

 private:
  [[nodiscard]] BrokerId source_of(BrokerId broker) const;

  // The broker whose last logs this broker has now. After a wipe it is none.
  std::map<BrokerId, BrokerId> sources_;
  std::set<BrokerId> without_power_;
  BrokerId first_of_swap_ = kNoBroker;  // A swap is recorded once for each of its two brokers.
};

}  // namespace brokerlab::lab
