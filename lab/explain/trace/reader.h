// The brokers' latest requests as data, for `ctl trace` and for whatever else draws them.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/seam/trace_entry.h"
#include "lab/cluster/context.h"
#include "lab/command/json.h"

namespace brokerlab::lab {

struct TraceLine {
  TraceEntry entry;
  std::optional<TopicPartition> partition;  // With the topic's whole name.
};

[[nodiscard]] inline bool is_stopped(const TraceEntry& entry) {
  return entry.kind == TraceEntry::Kind::kStoppedRequest ||
         entry.kind == TraceEntry::Kind::kStoppedReply;
}

struct TraceFilter {
  std::optional<TopicPartition> partition;
  // Also idle traffic, replies between brokers that say nothing, and the partitions of
  // __consumer_offsets.
  bool shows_all = false;
  // Also the frames that a cut has stopped. They would give away a mystery's hidden cut.
  bool shows_stopped = false;
};

class TraceReader {
 public:
  TraceReader(Context& context, TraceFilter filter);

  // What is new since the last call, in order of time.
  [[nodiscard]] std::vector<TraceLine> read();
  // How many entries the last call came too late for, of any partition.
  [[nodiscard]] std::int64_t overwritten() const { return overwritten_; }

 private:
  [[nodiscard]] bool is_wanted(const TraceEntry& entry) const;
  [[nodiscard]] std::string whole_name(const TraceEntry::Name& topic);

  Context& context_;
  TraceFilter filter_;
  TraceCursor cursor_;
  std::int64_t overwritten_ = 0;
  std::map<std::string, std::string, std::less<>> whole_names_;
};

[[nodiscard]] Json trace_line_json(const TraceLine& line);

}  // namespace brokerlab::lab
