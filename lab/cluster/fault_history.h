// Faults as the journal has them, so that the fault table of any past moment can be made again.
#pragma once
#include <vector>

#include "brokerd/events/ctl.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::lab {

struct DirectedLink {
  shm::Party opener;
  shm::Party acceptor;
};

[[nodiscard]] event::CutLinks cut_links_of(const std::vector<DirectedLink>& links);
// For any kind of fault except a cut or a delay.
[[nodiscard]] EventDetails event_of_fault(const shm::Fault& fault);

// Adds the delays that this event tells of.
void put_delays(shm::FaultTable& table, const event::Slow& delay, EventId cause);

// Changes `table` as that event did.
void replay_faults(shm::FaultTable& table, const JournalEntry& entry);

}  // namespace brokerlab::lab
