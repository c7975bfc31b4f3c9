// Reads one line of a journal, with the library simdjson. `to_json_line` writes such lines.
// Both functions return nothing for a line that is damaged, unfinished or of another version.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "brokerd/base/event.h"

namespace brokerlab::lab {

[[nodiscard]] std::optional<JournalEntry> parse_json_line(std::string_view line);

// An entry without its facts. Its views are valid until this thread reads another line.
struct EventOutline {
  EventId id = EventId::kNone;
  EventId cause = EventId::kNone;
  Instant time;
  std::string_view actor;
  std::string_view kind;
  std::string_view text;
  std::optional<std::string_view> topic;
  std::int32_t partition = 0;
  std::optional<BrokerId> broker;
  std::optional<std::string_view> group;
};

// It allocates no memory, and so is several times quicker than parse_json_line.
[[nodiscard]] std::optional<EventOutline> outline_json_line(std::string_view line);

}  // namespace brokerlab::lab
