// The part of a back end that acts as a client: single requests, producers, consumers and loads.
#pragma once
#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brokerd/log/records.h"
#include "brokerd/wire/api_key.h"
#include "brokerd/wire/writer.h"
#include "lab/cluster/ledger.h"
#include "lab/cluster/load_report.h"
#include "lab/cluster/workload.h"

namespace brokerlab::lab {

class Context;

struct CallOptions {
  Duration timeout{};                    // In client time.
  std::function<bool()> should_give_up;  // If given, the wait also ends once this is true.
  bool expects_reply = true;             // False only for a write with acks=0.
};

struct CallResult {
  std::optional<Bytes> reply;
  // Why the connection failed. If there is no reply and no such reason, the broker stayed silent.
  std::string breakage;
};

// The records of one `produce`, which may be too many to hold at once.
class RecordSource {
 public:
  virtual ~RecordSource() = default;
  // Some of the records that are ready. It waits up to `wait` for the first.
  [[nodiscard]] virtual std::vector<NewRecord> take(Duration wait) = 0;
  [[nodiscard]] virtual bool exhausted() const = 0;
  // Throws BadUsage if they are more than a producer may have pending.
  [[nodiscard]] virtual std::vector<NewRecord> take_all() = 0;
};

struct ReadPlan {
  ClientOptions options;
  std::set<std::int32_t> partitions;  // In a group, the coordinator chooses among them.
  bool follows = false;               // It goes on until Ctrl-C.
  Duration timeout{};                 // How long it may make no progress.
  Duration joining_timeout{};         // The same, while its group has given it no partition.
  // It returns false if the record could not be passed on. That record then stays unread.
  std::function<bool(std::int32_t partition, const Record&)> on_record;
};

struct LoadPlan {
  ClientOptions options;
  TopicStatus topic;
  std::int64_t rate = 0;  // Records a second.
  // It stops itself once the topic's files have grown by this many bytes.
  std::int64_t size_max = 0;
  Duration write_timeout{};
  EventId event = EventId::kNone;  // The event of its start.

  // Once this many writes are acknowledged, the load has reached the leaders of its partitions.
  [[nodiscard]] std::int64_t first_acks() const {
    return std::clamp<std::int64_t>(rate / 10, 1, std::ssize(topic.partitions));
  }
};

class Clients {
 public:
  virtual ~Clients() = default;

  // One request, on a connection of its own. Commands use `call`, in protocol/call.h.
  [[nodiscard]] virtual CallResult exchange(Context& context, const BrokerStatus& broker,
                                            wire::ApiKey api, const wire::Frame& request,
                                            const CallOptions& options) = 0;
  [[nodiscard]] virtual ProduceResult produce(Context& context, LedgerWriter& ledger,
                                              const ClientOptions& options, RecordSource& records,
                                              Duration timeout) = 0;
  [[nodiscard]] virtual ConsumeResult consume(Context& context, LedgerWriter& ledger,
                                              const ReadPlan& plan) = 0;

  // It returns once the load has met its brokers, or has tried for a while, so that a fault which
  // follows at once affects a working client. It returns the id of its process, if it has one.
  virtual std::optional<std::int32_t> start_load(Context& context, const LoadPlan& plan) = 0;
  // Returns their last reports.
  [[nodiscard]] virtual std::vector<LoadReport> stop_loads(Context& context,
                                                           std::vector<LoadReport> loads) = 0;
  [[nodiscard]] virtual std::vector<LoadReport> running_loads() = 0;
  [[nodiscard]] std::optional<LoadReport> load_on(const std::string& topic) {
    for (LoadReport& load : running_loads()) {
      if (load.topic == topic) return load;
    }
    return std::nullopt;
  }
  // The loads that have stopped themselves, until they are forgotten or another starts on their
  // topic.
  [[nodiscard]] virtual std::vector<LoadReport> loads_at_size_limit() { return {}; }
  virtual void forget_load(const std::string& /*topic*/) {}
};

}  // namespace brokerlab::lab
