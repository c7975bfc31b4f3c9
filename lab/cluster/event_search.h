// Finds events in all journals, without parsing all of them or holding them in memory. A search
// sees the journals as they were when it was made, and without what a mystery conceals.
#pragma once
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/concealment.h"
#include "lab/cluster/context.h"
#include "lab/cluster/event_query.h"
#include "lab/cluster/logs.h"

namespace brokerlab::lab {

// A pointer that a search returns is valid for as long as the search lives. An entry that is given
// to a callback is valid only during that call. A callback may itself use the search.
//
// The conditions of a query cost almost nothing. Each entry that meets them is parsed, so put into
// a Test only what a query cannot express.
class EventSearch {
 public:
  using Test = std::function<bool(const JournalEntry&)>;

  explicit EventSearch(Context& context);

  // These three return null if there is no such event.
  [[nodiscard]] const JournalEntry* find(EventId id) const;
  [[nodiscard]] const JournalEntry* first(const EventQuery& query, const Test& test = {}) const;
  [[nodiscard]] const JournalEntry* last(const EventQuery& query, const Test& test = {}) const;

  // These two go in order of id. `all` keeps its entries in memory, and `for_each` does not.
  [[nodiscard]] std::vector<const JournalEntry*> all(const EventQuery& query) const;
  void for_each(const EventQuery& query,
                const std::function<void(const JournalEntry&)>& visit) const;

  // Nothing if the journals still have every event. Otherwise the time before which some are
  // missing, because a journal was rotated, deleted or damaged.
  [[nodiscard]] std::optional<Instant> complete_since() const { return index_->complete_since(); }
  [[nodiscard]] GroupHomes groups() const { return index_->groups(); }

 private:
  [[nodiscard]] const JournalEntry* search(const EventQuery& query, JournalIndex::From from,
                                           const Test& test) const;
  [[nodiscard]] const JournalEntry& as_shown(const JournalEntry& entry) const;

  std::unique_ptr<JournalIndex> index_;
  std::optional<Secret> secret_;
  mutable std::map<EventId, JournalEntry> concealed_;
};

}  // namespace brokerlab::lab
