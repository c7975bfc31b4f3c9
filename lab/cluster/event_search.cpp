#include "lab/cluster/event_search.h"

#include <algorithm>

#include "brokerd/events/ctl.h"

namespace brokerlab::lab {

EventSearch::EventSearch(Context& context)
    : index_(context.logs().index_journals()), secret_(read_secret(context.folder)) {}

const JournalEntry* EventSearch::find(EventId id) const {
  if (id == EventId::kNone) return nullptr;
  return first({.after = EventId{raw(id) - 1}, .before = after(id)});
}

const JournalEntry* EventSearch::first(const EventQuery& query, const Test& test) const {
  return search(query, JournalIndex::From::kOldest, test);
}

const JournalEntry* EventSearch::last(const EventQuery& query, const Test& test) const {
  return search(query, JournalIndex::From::kNewest, test);
}

std::vector<const JournalEntry*> EventSearch::all(const EventQuery& query) const {
  std::vector<const JournalEntry*> found;
  EventQuery rest = query;
  while (const JournalEntry* const next = first(rest)) {
    found.push_back(next);
    rest.after = next->id;
  }
  return found;
}

void EventSearch::for_each(const EventQuery& query,
                           const std::function<void(const JournalEntry&)>& visit) const {
  static_cast<void>(first(query, [&](const JournalEntry& entry) {
    visit(entry);
    return false;
  }));
}

const JournalEntry* EventSearch::search(const EventQuery& query, JournalIndex::From from,
                                        const Test& test) const {
  if (!secret_) return index_->search(query, from, test);
  // The index knows a hidden action by its true kind, so it cannot look for the kind Hidden.
  EventQuery wider = query;
  if (std::ranges::count(query.kinds, event::Hidden::kName) > 0) wider.kinds.clear();
  const JournalEntry* const found = index_->search(wider, from, [&](const JournalEntry& entry) {
    const JournalEntry& shown = as_shown(entry);
    return query.matches(shown) && (!test || test(shown));
  });
  return found != nullptr ? &as_shown(*found) : nullptr;
}

const JournalEntry& EventSearch::as_shown(const JournalEntry& entry) const {
  if (entry.actor != "ctl" || !secret_->covers(entry.id)) return entry;
  const auto [copy, is_new] = concealed_.try_emplace(entry.id, entry);
  if (is_new) conceal(*secret_, copy->second);
  return copy->second;
}

}  // namespace brokerlab::lab
