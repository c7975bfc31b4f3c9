// Faults as the journal has them, so that the fault table of any past moment can be made again.
#pragma once
#include <vector>

#include "brokerd/events/ctl.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::lab {

struct Link {
  shm::Party opener;
  shm::Party acceptor;
};

[[nodiscard]] event::CutLinks cut_links_of(const std::vector<Link>& links);
[[nodiscard]] EventDetails event_of_fault(const shm::Fault& fault);  // Of any kind but a cut.

// Changes `table` as that event did.
void replay_faults(shm::FaultTable& table, const JournalEntry& entry);

}  // namespace brokerlab::lab
