#include "lab/backends/sim/tap.h"

#include <algorithm>
#include <string>

namespace brokerlab::sim {

TraceNews read_trace(const BrokerTaps& taps, TraceCursor& cursor) {
  TraceNews news;
  for (const auto& [id, tap] : taps) {
    for (const bool is_idle : {false, true}) {
      const BrokerTap::Ring& ring = tap.rings[is_idle ? 1 : 0];
      std::uint64_t& passed = cursor[std::to_string(raw(id)) + (is_idle ? " idle" : "")];
      const auto unread = static_cast<std::int64_t>(ring.count - std::min(passed, ring.count));
      const std::int64_t left = std::min<std::int64_t>(unread, std::ssize(ring.latest));
      news.entries.insert(news.entries.end(), ring.latest.end() - left, ring.latest.end());
      if (!is_idle) news.overwritten += unread - left;
      passed = ring.count;
    }
  }
  return news;
}

void MemoryTap::store(std::size_t number, const TapNote& note) {
  if (number == places_.size()) {
    places_.push_back(notes_.size());
    notes_.emplace_back();
  }
  notes_[places_[number]] = note;
}

ClientBook& MemoryTap::client_book() { return book_ ? *book_ : book_.emplace(kept_.clients); }

void MemoryTap::store_trace(TraceEntry& entry) { kept_.store(entry); }

void BrokerTap::store(TraceEntry& entry) {
  entry.serial = rings[0].count + rings[1].count;
  Ring& ring = rings[entry.is_idle];
  ++ring.count;
  ring.latest.push_back(entry);
  if (ring.latest.size() > (entry.is_idle != 0 ? kIdleEntriesMax : kBusyEntriesMax)) {
    ring.latest.pop_front();
  }
}

}  // namespace brokerlab::sim
