#include "brokerd/coordinator/coordinator_log.h"

#include <fmt/core.h>

#include "brokerd/base/counted.h"
#include "brokerd/log/batch_check.h"
#include "brokerd/log/records.h"

namespace brokerlab {
namespace {

constexpr std::int64_t kLoadStepBytes = 256 << 10;
constexpr std::size_t kTombstonesPerBatch = 100;

}  // namespace

CoordinatorLog::CoordinatorLog(BrokerContext& broker, ReplicaManager& replicas, TopicPartition id)
    : broker_(broker), replicas_(replicas), id_(std::move(id)), next_step_(broker.platform.clock) {}

void CoordinatorLog::load(Replay replay, std::function<void()> loaded) {
  replay_ = std::move(replay);
  loaded_ = std::move(loaded);
  next_step_.start(Duration::zero(), [this] { load_more(); });
}

// It reads to the log's end, not to the high watermark: a new leader's watermark lags, and changes
// that the old coordinator acknowledged may lie above it.
void CoordinatorLog::load_more() {
  const Partition* leader = replicas_.find_leader(id_).partition;
  if (leader == nullptr) return;  // The disk has failed, and the broker is about to halt.
  Log& log = leader->log();
  const Bytes batches =
      log.read(std::max(loaded_to_, log.start()), log.end(), kLoadStepBytes, true);
  std::string_view rest = batches.view();
  while (const auto header = parse_batch_header(rest)) {
    if (header->size > std::ssize(rest)) break;
    records_skipped_ += replay_(*header, rest.substr(0, header->size));
    loaded_to_ = header->end_offset();
    rest.remove_prefix(header->size);
  }
  if (rest.size() < batches.size())
    return next_step_.start(Duration::zero(), [this] { load_more(); });
  if (records_skipped_ > 0) {
    broker_.platform.journal.warn(fmt::format("Skipped {} of an unknown layout in {}.",
                                              counted(records_skipped_, "record"), to_string(id_)));
  }
  loaded_();
}

// An ordinary acks=all write, which can fail like any other.
bool CoordinatorLog::store(const std::vector<CoordinatorRecord>& records, Duration timeout,
                           Done done, const BatchHeader& header) {
  const auto refuse = [&](Error error) {
    done(error);
    return false;
  };
  const auto [leader, error] = replicas_.find_leader(id_);
  if (leader == nullptr) return refuse(error);
  if (leader->is_under_min_isr()) return refuse(Error::kNotEnoughReplicas);
  const Bytes batch = batch_of(records, header);
  const std::int64_t now_ms = broker_.platform.clock.unix_time_ms();
  if (const auto refusal = admit_batch(batch, leader->log().config(), now_ms))
    return refuse(refusal->error);
  replicas_.await_replication(id_, leader->append(batch).end_offset(), timeout, std::move(done));
  return true;
}

// As in Kafka, what was deleted comes back if this leader dies before its followers have fetched.
void CoordinatorLog::erase(const std::vector<std::string>& keys) {
  Partition* leader = replicas_.find_leader(id_).partition;
  if (leader == nullptr) return;
  std::vector<CoordinatorRecord> tombstones;
  for (const std::string& key : keys) {
    tombstones.push_back({key, std::nullopt});
    if (tombstones.size() == kTombstonesPerBatch || &key == &keys.back()) {
      leader->append(batch_of(std::exchange(tombstones, {}), {}));
    }
  }
}

Bytes CoordinatorLog::batch_of(const std::vector<CoordinatorRecord>& records,
                               const BatchHeader& header) {
  const std::int64_t now_ms = broker_.platform.clock.unix_time_ms();
  std::vector<Record> numbered;
  numbered.reserve(records.size());
  for (const auto& [key, value] : records) {
    numbered.push_back({Offset{std::ssize(numbered)}, now_ms, key, value});
  }
  return build_batch(header, numbered);
}

}  // namespace brokerlab
