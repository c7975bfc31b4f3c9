// The part of a back end that has what was written down: the journals of events, the brokers' logs
// of records, and the tap's notes.
#pragma once
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/event.h"
#include "brokerd/seam/client_book.h"
#include "brokerd/seam/tap.h"
#include "brokerd/seam/trace_entry.h"
#include "lab/cluster/event_query.h"

namespace brokerlab::lab {

using Timeline = std::vector<JournalEntry>;  // In order of id, so a cause precedes its effects.

// This reader hides nothing. Commands use TimelineReader, which keeps a mystery's secret.
class JournalReader {
 public:
  virtual ~JournalReader() = default;
  [[nodiscard]] virtual Timeline read() = 0;  // What is new since the last call.
};

// Each group that an event names, with its partition of __consumer_offsets. A group has several if
// that topic was given more partitions.
using GroupHomes = std::map<std::string, std::set<TopicPartition>>;

// The journals as they were at one moment. It hides nothing. Commands use EventSearch, which keeps
// a mystery's secret, and which says what these functions return.
class JournalIndex {
 public:
  enum class From { kOldest, kNewest };
  using Test = std::function<bool(const JournalEntry&)>;

  virtual ~JournalIndex() = default;
  // The first entry, counted from that end, that meets the query and passes the test, if any.
  [[nodiscard]] virtual const JournalEntry* search(const EventQuery& query, From from,
                                                   const Test& test) = 0;
  [[nodiscard]] virtual std::optional<Instant> complete_since() = 0;
  [[nodiscard]] virtual GroupHomes groups() = 0;
};

class Logs {
 public:
  virtual ~Logs() = default;

  virtual EventId record(Event event) = 0;  // Records the event in ctl's journal.
  // No later event has a lower id, and no earlier event has this id or a higher one.
  [[nodiscard]] virtual EventId next_event_id() = 0;
  // It may skip all but the last `tail_bytes` of each journal.
  [[nodiscard]] virtual std::unique_ptr<JournalReader> read_journals(std::int64_t tail_bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<JournalIndex> index_journals() = 0;
  // The events of ctl that are of these kinds. It is quicker than reading every journal.
  [[nodiscard]] virtual Timeline events_of_ctl(const std::vector<std::string_view>& kinds) = 0;

  // The notes of all brokers about one topic or group.
  [[nodiscard]] virtual std::vector<TapNote> tap_notes(const Uuid& subject) = 0;
  // What all brokers have told clients from outside the lab about one topic.
  [[nodiscard]] virtual ClientNotes client_notes(const Uuid& topic) = 0;
  // The brokers' latest requests, as far as `cursor` has not passed them. It moves the cursor.
  [[nodiscard]] virtual TraceNews read_trace(TraceCursor& cursor) = 0;
  // After this call, each broker's files can be read in its `log_dir`.
  virtual void export_logs() {}
};

}  // namespace brokerlab::lab
