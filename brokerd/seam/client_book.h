// The part of the tap that says what a broker told clients from outside the lab: which offsets it
// acknowledged to each client id, and which it gave each to read. Broker logic never reads it.
//
// Offsets are kept as runs. One producer makes a few runs a second, but producers that take turns
// make a run for each batch. So when there are too many, old runs are joined. A joined run still
// knows how many of its offsets were the client's, but not which.
#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"
#include "brokerd/base/uuid.h"
#include "brokerd/seam/short_text.h"

namespace brokerlab {

inline constexpr std::size_t kClientRunsMax = 32'768;
// A broker tells this many producers of one topic apart, and as many readers. All further ones
// share the name below.
inline constexpr std::size_t kClientIdsMax = 1000;
inline constexpr std::string_view kOtherClients = "(other clients)";

// What the runs of one series have in common. Each process begins series of its own.
struct ClientSeries {
  using Name = ShortText<128>;

  Uuid topic;
  std::int32_t partition = 0;
  LeaderEpoch epoch = kNoLeaderEpoch;  // In which the records were written.
  BrokerId broker = kNoBroker;
  std::int16_t acks = 0;      // With acks=0, the runs are what the leader appended.
  std::uint16_t is_read = 0;  // The records were fetched, and not produced.
  Name client;
};

struct ClientRun {
  Offset from{0};
  Offset to{0};             // One past the last offset.
  std::int64_t others = 0;  // How many offsets in between are not this client's.
  Instant began;
  Instant last;
  std::uint32_t series = 0;     // An index into the list of series.
  std::uint32_t is_pinned = 0;  // A log was cut here, so this run is never joined to another.

  [[nodiscard]] std::int64_t count() const { return to - from - others; }
};

// Runs may overlap, because a client may retry a write or read a record again.
struct ClientNotes {
  std::vector<ClientSeries> series;
  std::vector<ClientRun> runs;

  void add_topic_from(const ClientNotes& source, const Uuid& topic);
};

class ClientBook {
 public:
  // `notes` may hold what the broker's earlier processes noted.
  explicit ClientBook(ClientNotes& notes, std::size_t runs_max = kClientRunsMax);
  virtual ~ClientBook() = default;

  void add(ClientSeries series, Offset from, Offset to, Instant now);
  // The log now ends at `offset`. The count of what lay beyond it stays exact from now on.
  void note_cut(const Uuid& topic, std::int32_t partition, Offset offset);

 private:
  // The run with this index is new or has changed. With no index, any run may have.
  virtual void on_change(std::optional<std::size_t> /*run*/) {}

  struct ByBytes {
    bool operator()(const ClientSeries& left, const ClientSeries& right) const;
  };
  struct Open {
    std::uint32_t series = 0;
    std::optional<std::size_t> latest_run;
  };

  Open& open_series(ClientSeries series);
  bool admit_name(const ClientSeries& series);
  void make_room();

  ClientNotes& notes_;
  std::size_t runs_max_;
  std::size_t join_at_;                         // The number of runs at which old ones are joined.
  std::map<ClientSeries, Open, ByBytes> open_;  // This process's series.
  std::map<std::pair<Uuid, bool>, std::set<std::string, std::less<>>> names_;  // Topic, is_read.
  std::map<std::pair<Uuid, std::int32_t>, Offset> ends_;  // The highest `to` in each partition.
};

}  // namespace brokerlab
