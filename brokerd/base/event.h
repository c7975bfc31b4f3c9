// An event is a change of state, with the id of the event that caused it. The lab explains failures
// from events alone, so each has a sentence that says what happened and by which rule.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/event_facts.h"
#include "brokerd/base/event_kinds.h"
#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"
#include "shm/event_id.h"

namespace brokerlab {

using shm::EventId;

// An event's kind and facts, in the form that a journal stores. It is made from one of the structs
// of brokerd/events, and is read as one. It can also hold a kind that this release does not know.
class EventDetails {
 public:
  EventDetails() = default;
  template <event::IsKind Kind>
  EventDetails(const Kind& kind) : kind_(Kind::kName) {
    FactWriter writer(facts_);
    if constexpr (!std::is_empty_v<Kind>) writer.shared(kind);
  }
  [[nodiscard]] static EventDetails from_journal(std::string kind, std::vector<Fact> facts);

  template <event::IsKind... Kinds>
  [[nodiscard]] bool is() const {  // One of these kinds.
    return ((kind_ == Kinds::kName) || ...);
  }
  // Nothing if it is of another kind.
  template <event::IsKind Kind>
  [[nodiscard]] std::optional<Kind> as() const {
    if (!is<Kind>()) return std::nullopt;
    Kind kind;
    if constexpr (!std::is_empty_v<Kind>) FactReader(facts_).shared(kind);
    return kind;
  }
  // Facts that several kinds have, such as event::PartitionChange. Nothing if this event lacks any.
  template <class Facts>
  [[nodiscard]] std::optional<Facts> shared() const {
    static_assert(!event::IsKind<Facts>, "Use `as` for a kind.");
    std::optional<Facts> facts;
    FactReader(facts_).shared(facts);
    return facts;
  }

  // These two are for code that stores or counts events of any kind.
  [[nodiscard]] const std::string& kind_name() const { return kind_; }
  [[nodiscard]] const std::vector<Fact>& facts() const { return facts_; }

 private:
  std::string kind_;
  std::vector<Fact> facts_;
};

struct Event {
  EventDetails what;
  EventId cause = EventId::kNone;
  std::optional<TopicPartition> partition;
  std::optional<BrokerId> broker;  // The broker that it is about, if not the one that records it.
  std::string text;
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

// One line of JSON, without the line end. lab/cluster/journal_line.h reads it.
[[nodiscard]] std::string to_json_line(const JournalEntry& entry);

}  // namespace brokerlab
