// The events of all simulated processes, in the one order in which they happened.
#pragma once
#include <deque>
#include <string>

#include "brokerd/events/broker.h"
#include "lab/backends/sim/loop.h"

namespace brokerlab::sim {

class WorldJournal {
 public:
  explicit WorldJournal(Scheduler& scheduler) : scheduler_(scheduler) {}

  EventId record(const std::string& actor, Event event) {
    const EventId id{entries_.size() + 1};
    entries_.push_back({id, scheduler_.lab_now(), actor, std::move(event)});
    return id;
  }

  [[nodiscard]] EventId latest() const { return EventId{entries_.size()}; }
  [[nodiscard]] const std::deque<JournalEntry>& entries() const { return entries_; }

 private:
  Scheduler& scheduler_;
  std::deque<JournalEntry> entries_;  // An entry never moves, so a search can point to it.
};

// The journal of one simulated process. It has no text log, so a warning is an event too.
class MemoryJournal : public Journal {
 public:
  MemoryJournal(WorldJournal& journal, Loop& loop, std::string actor)
      : world_journal_(journal), loop_(loop), actor_(std::move(actor)) {}

  EventId record(Event event) override {
    return loop_.has_ended() ? EventId::kNone : world_journal_.record(actor_, std::move(event));
  }
  void warn(const std::string& text) override { record({.what = event::Warning{}, .text = text}); }

 private:
  WorldJournal& world_journal_;
  Loop& loop_;
  std::string actor_;
};

}  // namespace brokerlab::sim
