// What the lab's own producers and consumers are told, and what they report, with every back end.
#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brokerd/wire/error.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

struct ClientOptions {
  std::string topic;
  std::string bootstrap;
  // The one bootstrap broker. The client then meets other brokers only as it must.
  std::optional<BrokerId> via;
  TimeUnits units;
  std::int16_t acks = -1;
  bool idempotent = false;
  std::optional<std::int64_t> retries;
  std::string group;
  bool reads_committed = false;
  std::string transactional_id;  // Empty unless it writes in transactions.
  Duration transaction_timeout{};
};

// An error that a client has met, even if it then tried again.
struct ClientError {
  Error error = Error::kNone;
  BrokerId broker = kNoBroker;
  std::int32_t partition = -1;
  std::string detail;  // Such as "connection refused".
  auto operator<=>(const ClientError&) const = default;
};

// One indented line for each, and the names of their errors.
[[nodiscard]] std::string list_client_errors(const std::string& topic,
                                             const std::vector<ClientError>& troubles);
[[nodiscard]] std::vector<std::string> error_names(const std::vector<ClientError>& troubles);

// The most writes that may wait for an answer. At this limit `produce` pauses, and `load` fails
// further writes.
inline constexpr std::size_t kPendingWritesMax = 100'000;
inline constexpr std::size_t kPendingBytesMax = std::size_t{64} << 20;
// The most records that a producer is given at once.
inline constexpr std::size_t kRecordsPerTurnMax = 5'000;

struct NewRecord {
  std::int32_t partition = 0;
  std::optional<std::string> key;
  std::string value;
};

struct WriteCounts {
  std::int64_t sent = 0;
  std::int64_t acked = 0;
  std::int64_t failed = 0;
};

// What became of the writes to one partition.
struct PartitionWrites : WriteCounts {
  Offset first_offset = kNoOffset;
  Offset last_offset = kNoOffset;
  BrokerList brokers;  // The brokers that acknowledged.

  void count_ack(BrokerId broker, Offset offset);
};
using WritesByPartition = std::map<std::int32_t, PartitionWrites>;

// The result of one `produce`.
struct ProduceResult {
  WritesByPartition writes;
  std::vector<ClientError> troubles;
  bool timed_out = false;
};

[[nodiscard]] WriteCounts total_of(const WritesByPartition& writes);

// The result of one `consume`.
struct ConsumeResult {
  std::int64_t records_read = 0;
  std::string awaited;  // If it gave up: what it was waiting for, and for how long.
  Duration waited{};
  std::vector<ClientError> troubles;
};
// "a place in group 'g'", or "the end of orders-0".
[[nodiscard]] std::string awaited_by_reader(const ClientOptions& options, bool is_joining,
                                            const std::set<std::int32_t>& unfinished);

// The session.timeout.ms of a reader in a group.
[[nodiscard]] Duration member_session(const TimeUnits& units);
// A transactional load begins a transaction at most this often.
inline constexpr Milliseconds kLoadTransactionInterval{100};
// A load that is stopped waits this long for the answers to its last writes, which is enough for a
// failover.
[[nodiscard]] inline Duration load_drain_time(const TimeUnits& units) { return 2 * units.session; }

[[nodiscard]] std::set<std::int32_t> all_partitions(const TopicStatus& topic);
// "orders-0 and orders-2", or a count if there are many.
[[nodiscard]] std::string name_partitions(const std::string& topic,
                                          const std::set<std::int32_t>& partitions);
[[nodiscard]] std::string acks_name(std::int16_t acks);  // "acks=all"

// As librdkafka's default partitioner chooses, and so as kcat does.
[[nodiscard]] std::int32_t partition_of_key(std::string_view key, std::size_t partition_count);

}  // namespace brokerlab::lab
