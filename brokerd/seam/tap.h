// The tap: a broker's notes for the lab. The logs alone cannot tell later whether a missing record
// was lost or deleted on purpose, nor whether a client had been promised it. There are three parts:
//
//   TapNote      which offsets the broker wrote and deleted in which leader epoch
//   ClientBook   what it told clients from outside the lab (client_book.h)
//   TraceEntry   its latest requests, for `ctl trace` (trace_entry.h)
//
// Kafka has nothing like it. Broker logic only writes these notes, and no decision depends on one.
#pragma once
#include <map>
#include <string_view>
#include <tuple>

#include "brokerd/base/ids.h"
#include "brokerd/base/uuid.h"
#include "brokerd/seam/clock.h"

namespace brokerlab {

// The client id of `ctl` and of the clients that it starts, which keep a ledger of their own.
inline constexpr const char* kClientId = "ctl";
// The header in which those clients give each record the id that it has in their ledger.
inline constexpr const char* kRecordIdHeader = "brokerlab.id";

class ClientBook;
struct TraceEntry;

// Offsets of one partition that were written in one leader epoch.
struct EpochRange {
  Uuid topic;
  std::int32_t partition = 0;
  LeaderEpoch epoch = kNoLeaderEpoch;
  Offset from{0};
  Offset to{0};  // One past the last offset.
};

struct TapNote {
  enum class Kind : std::int32_t {
    kWritten = 1,          // The leader appended records from a producer.
    kAcknowledgedOutside,  // Only release 1.1.0 made these. They name no client and no count.
    kDeleted,              // Retention, compaction or DeleteRecords was applied to these offsets.
    // An outside client joined a group, committed for one, or fetched. A client that commits and
    // never fetches is a tool that moves offsets. In these, `partition` stands for the client id.
    kOutsideJoin,
    kOutsideCommit,
    kOutsideFetch,
    // A leader raised the start of its log, so all these records went on purpose.
    kDeletedByLeader,
    // A coordinator acknowledged a commit of a group. The offsets are those of the commit's records
    // in __consumer_offsets.
    kCommitAcknowledged,
  };
  Uuid subject;  // A topic's id, or what `tap_subject_of_group` gives. For a fetch, none.
  std::int32_t partition = 0;
  LeaderEpoch epoch = kNoLeaderEpoch;
  Offset from{0};
  Offset to{0};  // One past the last offset.
  Instant began;
  Instant last;  // When the note was last extended.
  BrokerId broker = kNoBroker;
  Kind kind{};

  [[nodiscard]] bool covers(Offset offset) const { return from <= offset && offset < to; }
};

[[nodiscard]] Uuid tap_subject_of_group(std::string_view group);

class Tap {
 public:
  Tap(BrokerId self, Clock& clock) : self_(self), clock_(clock) {}
  virtual ~Tap() = default;

  // It extends this process's note of the same kind, partition and epoch, so that the notes grow
  // with the number of elections and not with the number of records.
  void note(TapNote added);
  // It does nothing for a client of the lab.
  void note_client(TapNote::Kind kind, std::string_view client_id, const Uuid& subject = {});

  // These two are only for outside clients. `acks` is that of the produce.
  void note_write(std::string_view client_id, std::int16_t acks, const EpochRange& range);
  void note_read(std::string_view client_id, const EpochRange& range);
  // The log ends at `end`, and may have been longer before.
  void note_cut(const Uuid& topic, std::int32_t partition, Offset end);

  void trace(TraceEntry& entry);  // It fills in the time and the broker.

  [[nodiscard]] Instant now() const { return clock_.now(); }
  [[nodiscard]] virtual bool is_outside(std::string_view client_id) const = 0;

 private:
  // Notes are numbered from 0, in the order in which they were first stored.
  virtual void store(std::size_t number, const TapNote& note) = 0;
  [[nodiscard]] virtual ClientBook& client_book() = 0;
  virtual void store_trace(TraceEntry& entry) = 0;

  void note_told(std::string_view client_id, std::int16_t acks, bool is_read,
                 const EpochRange& range);

  struct Numbered {
    std::size_t number = 0;
    TapNote note;
  };
  BrokerId self_;
  Clock& clock_;
  std::size_t count_ = 0;
  std::map<std::tuple<TapNote::Kind, std::int32_t, Uuid, LeaderEpoch>, Numbered> latest_;
};

}  // namespace brokerlab
