// The events of all simulated processes, in the one order in which they happened.
#pragma once
#include <deque>
#include <map>
#include <string>

#include "brokerd/events/broker.h"
#include "brokerd/io/common/silence.h"
#include "lab/backends/sim/conditions.h"
#include "lab/backends/sim/loop.h"

namespace brokerlab::sim {

class MemorySilenceNotes : public io::SilenceNotes {
 public:
  [[nodiscard]] shm::Silence get(BrokerId node) const override {
    return notes_.contains(node) ? notes_.at(node) : shm::Silence{};
  }
  void set(BrokerId node, shm::Silence silence) override { notes_[node] = silence; }

 private:
  std::map<BrokerId, shm::Silence> notes_;
};

class WorldJournal {
 public:
  explicit WorldJournal(Scheduler& scheduler) : scheduler_(scheduler) {}

  EventId record(const std::string& actor, Event event) {
    const EventId id{entries_.size() + 1};
    entries_.push_back({id, scheduler_.lab_now(), actor, std::move(event)});
    silences.follow(entries_.back());
    return id;
  }

  [[nodiscard]] bool is_first_to_report(EventId decision) {
    if (decision <= last_reported_) return false;
    last_reported_ = decision;
    return true;
  }

  [[nodiscard]] EventId latest() const { return EventId{entries_.size()}; }
  [[nodiscard]] const std::deque<JournalEntry>& entries() const { return entries_; }

  MemorySilenceNotes silences;

 private:
  Scheduler& scheduler_;
  std::deque<JournalEntry> entries_;  // An entry never moves, so a search can point to it.
  EventId last_reported_ = EventId::kNone;
};

// The journal of one simulated process. It has no text log, so a warning is an event too.
class MemoryJournal : public Journal {
 public:
  MemoryJournal(WorldJournal& journal, const Conditions& conditions, Loop& loop, BrokerId self)
      : world_journal_(journal),
        conditions_(conditions),
        loop_(loop),
        self_(self),
        actor_(raw(self) == shm::kClients ? "client" : actor_name(self)) {}

  EventId record(Event event) override {
    return loop_.has_ended() ? EventId::kNone : world_journal_.record(actor_, std::move(event));
  }
  void warn(const std::string& text) override { record({.what = event::Warning{}, .text = text}); }

  [[nodiscard]] EventId cause_of_silence(BrokerId from, BrokerId to) override {
    return io::cause_of_silence(world_journal_.silences, conditions_.faults, conditions_.voters,
                                self_, from, to);
  }
  [[nodiscard]] bool is_first_to_report(EventId decision) override {
    return !loop_.has_ended() && world_journal_.is_first_to_report(decision);
  }

 private:
  WorldJournal& world_journal_;
  const Conditions& conditions_;
  Loop& loop_;
  BrokerId self_;
  std::string actor_;
};

}  // namespace brokerlab::sim
