// One line of `ctl trace`: the summary of a request that a broker got, of its reply, or of what the
// leader did in between. A request that names several partitions has an entry for each.
// docs/formats.md says which fields each kind of entry uses.
#pragma once
#include <array>
#include <map>
#include <string>
#include <vector>

#include "brokerd/base/ids.h"
#include "brokerd/base/time.h"
#include "brokerd/seam/short_text.h"
#include "brokerd/wire/api_key.h"
#include "brokerd/wire/error.h"

namespace brokerlab {

// Each broker keeps its latest entries in two rings, so that idle traffic cannot push out the rest.
inline constexpr std::size_t kBusyEntriesMax = 4096;
inline constexpr std::size_t kIdleEntriesMax = 512;

struct TraceEntry {
  enum class Kind : std::uint8_t {
    kRequest = 1,
    kReply,          // It is noted when it leaves the broker.
    kAppend,         // The leader appended the offsets [from, to).
    kWait,           // The high watermark cannot reach `to` until `brokers` have fetched.
    kHighWatermark,  // It rose from `from` to `to`.
    // The I/O layer notes these two when a cut stops a frame. They go from `broker` to `peer`, or
    // to `client`. Only a client's request goes the other way, because a client has no tap.
    kStoppedRequest,
    kStoppedReply,
  };
  using Name = ShortText<40>;

  std::uint64_t serial = 0;  // It orders one broker's entries.
  Instant time;
  Duration waited{};  // In a reply: the time since the request.
  Offset from = kNoOffset;
  Offset to = kNoOffset;  // One past the last offset.
  Offset high_watermark = kNoOffset;
  BrokerId broker = kNoBroker;  // The broker that made the entry.
  BrokerId peer = kNoBroker;    // The broker that sent the request, unless a client did.
  std::int32_t partition = -1;
  LeaderEpoch epoch = kNoLeaderEpoch;
  BrokerId leader = kNoBroker;
  std::int32_t records = 0;  // In a Produce.
  wire::ApiKey api{};
  Error error = Error::kNone;
  std::int16_t acks = 0;
  Kind kind{};
  std::uint8_t is_idle = 0;
  std::array<BrokerId, 7> first_brokers{};
  std::uint32_t broker_count = 0;  // It may be more than `first_brokers` holds.
  Name client;
  Name topic;

  void set_partition(std::string_view topic_name, std::int32_t index) {
    topic = Name(topic_name);
    partition = index;
  }
  // An ISR, or the followers that the leader waits for.
  void set_brokers(const BrokerList& all) {
    broker_count = all.size();
    std::copy_n(all.begin(), std::min(all.size(), first_brokers.size()), first_brokers.begin());
  }
  [[nodiscard]] BrokerList brokers() const {
    return {first_brokers.begin(),
            first_brokers.begin() + std::min<std::size_t>(broker_count, first_brokers.size())};
  }
};

// How many entries of each ring a reader has passed, by a name that the back end gives the ring.
using TraceCursor = std::map<std::string, std::uint64_t>;

struct TraceNews {
  std::vector<TraceEntry> entries;  // In no particular order.
  std::int64_t overwritten = 0;     // Entries that were not idle, and left their ring unread.
};

}  // namespace brokerlab
