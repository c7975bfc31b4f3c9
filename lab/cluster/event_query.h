// Which events a search of the journals looks for.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/event.h"

namespace brokerlab::lab {

// The broker that an event is about.
[[nodiscard]] inline BrokerId subject_of(const JournalEntry& entry) {
  return entry.event.broker.value_or(broker_of_actor(entry.actor).value_or(kNoBroker));
}

// The group that an event is about. Events have a group's name in its `printable` form.
[[nodiscard]] std::optional<std::string> group_of(const Event& event);

// An event must meet every condition that is given.
struct EventQuery {
  std::vector<std::string_view> kinds;  // If it is empty, any kind will do.
  std::optional<TopicPartition> partition;
  std::optional<BrokerId> subject;   // As `subject_of` gives it.
  std::optional<std::string> group;  // As `group_of` gives it.
  EventId after = EventId::kNone;    // Neither `after` nor `before` is itself included.
  std::optional<EventId> before;

  [[nodiscard]] bool matches(const JournalEntry& entry) const;
};

template <event::IsKind... Kinds>
[[nodiscard]] std::vector<std::string_view> kinds_of() {
  return {Kinds::kName...};
}

}  // namespace brokerlab::lab
