#include "lab/cluster/event_query.h"

#include <algorithm>

#include "brokerd/events/group.h"

namespace brokerlab::lab {

std::optional<std::string> group_of(const Event& event) {
  const auto name = event.what.shared<event::GroupName>();
  return name ? std::optional(name->group) : std::nullopt;
}

bool EventQuery::matches(const JournalEntry& entry) const {
  if (entry.id <= after || (before && entry.id >= *before)) return false;
  const std::string_view kind = entry.event.what.kind_name();
  if (!kinds.empty() && std::find(kinds.begin(), kinds.end(), kind) == kinds.end()) return false;
  if (partition && entry.event.partition != partition) return false;
  if (subject && subject_of(entry) != *subject) return false;
  return !group || group_of(entry.event) == group;
}

}  // namespace brokerlab::lab
