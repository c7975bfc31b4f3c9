// Every actor's journal, merged into one history, and the chains of causes in it.
#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/logs.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

class TimelineReader {
 public:
  // It may skip all but the last `tail_bytes` of each journal.
  explicit TimelineReader(Context& context, std::int64_t tail_bytes = INT64_MAX);

  // What is new since the last call, without what a mystery conceals.
  [[nodiscard]] Timeline read();

 private:
  std::string folder_;
  std::unique_ptr<JournalReader> journals_;
};

// The last few hundred events of each actor.
[[nodiscard]] Timeline recent_events(Context& context);

// The latest events that `matters` picks, each with its chain of causes, and ctl's last actions.
[[nodiscard]] Timeline events_behind(const Timeline& timeline,
                                     const std::function<bool(const JournalEntry&)>& matters);

// In the message of a failed `expect`, this stands between what was wrong and those events.
inline constexpr std::string_view kHistoryHeading = "\nWhat led here:";
[[nodiscard]] inline std::string without_history(const std::string& failure) {
  return failure.substr(0, failure.find(kHistoryHeading));
}

// A sentence for each broker that lately lost its session although it runs and the lab did nothing
// to it. That is a fault of the machine, and must not be mistaken for Kafka's behaviour.
[[nodiscard]] std::vector<std::string> starvation_warnings(const Timeline& timeline,
                                                           const Snapshot& cluster);

// "   12.345 s  broker-2  What happened."
[[nodiscard]] std::string format_event(const JournalEntry& entry);
[[nodiscard]] std::string format_event_wrapped(const JournalEntry& entry);

}  // namespace brokerlab::lab
