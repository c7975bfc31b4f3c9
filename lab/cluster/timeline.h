// Every actor's journal, merged into one history, and the chains of causes in it.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lab/cluster/line_reader.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

using Timeline = std::vector<JournalEntry>;  // In order of id, so a cause precedes its effects.

class TimelineReader {
 public:
  // It starts at most `tail_bytes` before the end of each journal file.
  explicit TimelineReader(const Lab& lab, std::int64_t tail_bytes = INT64_MAX);

  [[nodiscard]] Timeline read();  // What is new since the last call.

 private:
  std::string folder_;
  std::int64_t tail_bytes_;
  bool first_read_ = true;
  std::map<std::string, LineReader> journals_;
};

// The last few hundred events of each actor.
[[nodiscard]] Timeline recent_events(const Lab& lab);

// The latest events that `matters` picks, each with its chain of causes, and ctl's last actions.
[[nodiscard]] Timeline events_behind(const Timeline& timeline,
                                     const std::function<bool(const JournalEntry&)>& matters);

// A sentence for each broker that lately lost its session although it runs and the lab did nothing
// to it. That is a fault of the machine, and must not pass for Kafka's behaviour.
[[nodiscard]] std::vector<std::string> starvation_warnings(const Timeline& timeline,
                                                           const Snapshot& cluster);

// "   12.345 s  broker-2  What happened."
[[nodiscard]] std::string format_event(const JournalEntry& entry);
[[nodiscard]] std::string format_event_wrapped(const JournalEntry& entry);

}  // namespace brokerlab::lab
