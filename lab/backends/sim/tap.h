// The tap of one simulated process. Its notes go into a list that the world keeps.
#pragma once
#include <vector>

#include "brokerd/seam/tap.h"
#include "lab/backends/sim/loop.h"

namespace brokerlab::sim {

class MemoryTap : public Tap {
 public:
  MemoryTap(std::vector<TapNote>& notes, BrokerId self, Loop& loop)
      : Tap(self, loop), notes_(notes) {}

  // Every simulated client keeps a ledger.
  [[nodiscard]] bool is_outside(std::string_view /*client_id*/) const override { return false; }

 private:
  void store(std::size_t number, const TapNote& note) override {
    if (number == places_.size()) {
      places_.push_back(notes_.size());
      notes_.emplace_back();
    }
    notes_[places_[number]] = note;
  }

  std::vector<TapNote>& notes_;
  // The position in `notes_` of each note of this process, by its number.
  std::vector<std::size_t> places_;
};

}  // namespace brokerlab::sim
