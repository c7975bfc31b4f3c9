// What a mystery keeps from the student. Every view reads a snapshot or a timeline, and both pass
// through here, so no view has to know of it. The symptoms stay: they are the evidence.
#pragma once
#include <optional>
#include <set>

#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

struct Secret {
  std::set<EventId> actions;  // What ctl did on a `hidden` line. A fault names one as its cause.
  BrokerList paused;          // The brokers that one of those actions paused.

  // While the set-up still runs, other processes cannot see anything that it has done since its
  // first `hidden` line. The process that plays it sees everything.
  struct SetUp {
    EventId since = EventId::kNone;
    std::int64_t pid = 0;
  };
  std::optional<SetUp> set_up;

  [[nodiscard]] bool covers(EventId action) const {
    return actions.contains(action) || (set_up && action >= set_up->since);
  }
};

// `lab` is the lab's folder.
[[nodiscard]] std::optional<Secret> read_secret(const std::string& lab);
void keep_secret(const std::string& lab, const Secret& secret);
void give_up_secret(const std::string& lab);

void conceal(const Secret& secret, Snapshot& cluster);
// A hidden action keeps its id and time, so that chains of causes stay whole.
void conceal(const Secret& secret, JournalEntry& entry);

}  // namespace brokerlab::lab
