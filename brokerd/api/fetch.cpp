// Fetch. A consumer reads below the high watermark, and a follower up to the log's end. If there is
// too little to read, the request waits. Kafka: ReplicaManager.fetchMessages.
#include "brokerd/wire/fetch.h"

#include "brokerd/api/dispatch.h"
#include "brokerd/replication/divergence.h"

namespace brokerlab::api {
namespace {

using FetchCall = Call<wire::FetchRequest>;
using Asked = wire::FetchRequest::Partition;
using Fetched = wire::FetchResponse::Partition;

bool is_from_follower(const FetchCall& call) { return call.request.replica_id >= BrokerId{0}; }

Offset read_limit(const FetchCall& call, const Partition& partition) {
  const Log& log = partition.log();
  if (!is_from_follower(call)) return log.high_watermark();
  return partition.is_throttled_for(call.request.replica_id) ? log.start() : log.end();
}

// The partition, if it can be read as asked. Otherwise `result` says why not.
Partition* find_readable(Services services, const FetchCall& call, const TopicPartition& id,
                         const Asked& asked, Fetched& result) {
  const auto refuse = [&](Error error) -> Partition* {
    result.error = error;
    return nullptr;
  };
  if (services.broker.metadata.find(id) == nullptr) return refuse(Error::kUnknownTopicOrPartition);
  // From version 11 a consumer may read from a follower.
  const auto [partition, error] =
      is_from_follower(call) || call.version() < 11
          ? services.replicas.find_leader(id, asked.current_leader_epoch)
          : services.replicas.find_replica(id, asked.current_leader_epoch);
  if (partition == nullptr) return refuse(error);
  if (is_from_follower(call) && !partition->has_follower(call.request.replica_id)) {
    return refuse(Error::kUnknownLeaderEpoch);
  }

  const Log& log = partition->log();
  if (asked.fetch_offset < log.start()) return refuse(Error::kOffsetOutOfRange);
  if (asked.last_fetched_epoch != kNoLeaderEpoch) {
    const auto here = log.epochs().end_of(asked.last_fetched_epoch, log.end());
    if (!here) return refuse(Error::kOffsetOutOfRange);
    if (has_diverged(*here, asked.last_fetched_epoch, asked.fetch_offset)) {
      result.diverging_epoch = {here->epoch, here->end};
      return nullptr;
    }
  }
  return asked.fetch_offset > log.end() ? refuse(Error::kOffsetOutOfRange) : partition;
}

// Only a fetch that is sound counts as progress, and it counts when it arrives, not when it is
// answered.
void note_progress(Services services, const FetchCall& call) {
  for (const auto& topic : call.request.topics) {
    for (const Asked& asked : topic.partitions) {
      Fetched unused;
      Partition* partition =
          find_readable(services, call, {topic.name, asked.index}, asked, unused);
      if (partition == nullptr) continue;
      partition->note_follower_fetch(call.request.replica_id, asked.fetch_offset, asked.log_start);
    }
  }
}

// A new high watermark alone is no reason to answer a follower, so its own trails by one wait.
bool is_worth_answering(Services services, const FetchCall& call) {
  std::int64_t bytes = 0;
  for (const auto& topic : call.request.topics) {
    for (const Asked& asked : topic.partitions) {
      Fetched unused;
      Partition* partition =
          find_readable(services, call, {topic.name, asked.index}, asked, unused);
      if (partition == nullptr) return true;
      Log& log = partition->log();
      const Offset limit = read_limit(call, *partition);
      if (asked.fetch_offset >= limit) continue;
      if (call.request.bytes_min <= bytes + 1) return true;  // No need to count.
      bytes +=
          std::min<std::int64_t>(log.bytes_between(asked.fetch_offset, limit), asked.bytes_max);
    }
  }
  return bytes >= call.request.bytes_min || call.request.wait_max_ms <= 0 ||
         call.request.topics.empty();
}

void answer(Services services, FetchCall& call) {
  const std::int64_t budget = std::min<std::int64_t>(
      call.request.bytes_max, services.broker.settings.number("fetch.max.bytes"));
  std::int64_t spent = 0;
  for (const auto& topic : call.request.topics) {
    auto& results = call.response.topics.emplace_back(topic.name).partitions;
    for (const Asked& asked : topic.partitions) {
      Fetched& result = results.emplace_back(asked.index);
      Partition* partition =
          find_readable(services, call, {topic.name, asked.index}, asked, result);
      if (partition == nullptr) continue;
      Log& log = partition->log();
      result.high_watermark = result.last_stable_offset = log.high_watermark();
      result.log_start = log.start();
      result.records =
          log.read(asked.fetch_offset, read_limit(call, *partition),
                   std::min<std::int64_t>(asked.bytes_max, budget - spent), spent == 0);
      spent += std::ssize(result.records);
      if (is_from_follower(call)) {
        partition->note_sent_to_follower(std::ssize(result.records));
      } else {
        services.broker.metrics.bytes_out += std::ssize(result.records);
      }
      if (services.broker.platform.disk.failure())
        result = {asked.index, Error::kKafkaStorageError};
    }
  }
  call.reply();
}

void handle_fetch(Services services, FetchCall::Pointer call) {
  // No session is ever granted, which tells a client to name all its partitions each time.
  if (call->request.session_epoch > 0)
    return call->reply({.error = Error::kFetchSessionIdNotFound});
  if (is_from_follower(*call)) note_progress(services, *call);
  std::vector<TopicPartition> watched;
  for (const auto& topic : call->request.topics) {
    for (const Asked& asked : topic.partitions) watched.push_back({topic.name, asked.index});
  }
  services.replicas.purgatory().park(
      {[=] { return is_worth_answering(services, *call); }, [=] { answer(services, *call); }},
      watched, Milliseconds{call->request.wait_max_ms});
}

}  // namespace

Routes fetch_routes() { return {route(handle_fetch)}; }

}  // namespace brokerlab::api
