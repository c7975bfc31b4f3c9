// A change of state, with the event that caused it. Everything that explains a failure to a class
// is read from these, so each says in a sentence what happened and by which rule.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"
#include "shm/event_id.h"

namespace brokerlab {

using shm::EventId;

struct Fact {
  std::string name;
  std::variant<std::int64_t, std::string, BrokerList> value;
};

struct Event {
  std::string kind;  // Such as "leader-elected". docs/events.md lists them.
  EventId cause = EventId::kNone;
  std::optional<TopicPartition> partition;
  std::optional<BrokerId> broker;  // The broker that it is about, if not the one that tells it.
  std::string text;
  std::vector<Fact> facts;
};

// An event as a journal holds it.
struct JournalEntry {
  EventId id = EventId::kNone;
  Instant time;
  std::string actor;  // "broker-2", "registry" or "ctl".
  Event event;
};

inline constexpr int kJournalVersion = 1;

[[nodiscard]] std::string actor_name(BrokerId broker);  // "broker-2", also its session's owner.
[[nodiscard]] std::optional<BrokerId> broker_of_actor(std::string_view actor);

// One line of JSON, without the line end.
[[nodiscard]] std::string to_json_line(const JournalEntry& entry);
[[nodiscard]] std::optional<JournalEntry> parse_json_line(std::string_view line);

}  // namespace brokerlab
