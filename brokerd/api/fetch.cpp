// Fetch. A consumer reads below the high watermark, or with read_committed below the last stable
// offset. A follower reads up to the log's end. If there is too little to read, the request waits.
// Kafka: ReplicaManager.fetchMessages.
#include "brokerd/wire/fetch.h"

#include <algorithm>

#include "brokerd/api/dispatch.h"
#include "brokerd/base/text.h"
#include "brokerd/log/recompression.h"
#include "brokerd/replication/divergence.h"
#include "brokerd/replication/nearest_replica.h"

namespace brokerlab::api {
namespace {

using FetchCall = Call<wire::FetchRequest>;
using Asked = wire::FetchRequest::Partition;
using Fetched = wire::FetchResponse::Partition;

bool is_from_follower(const FetchCall& call) { return call.request.replica_id >= BrokerId{0}; }

bool reads_committed(const FetchCall& call) {
  return !is_from_follower(call) && call.request.isolation_level == wire::Isolation::kReadCommitted;
}

bool has_topic_ids(const FetchCall& call) { return call.version() >= 13; }

BrokerEpoch follower_epoch(const FetchCall& call) {
  return call.request.replica_state ? call.request.replica_state->epoch : kNoBrokerEpoch;
}

// Fills in what the older versions of the request have. An unknown topic keeps an empty name.
void add_names(const MetadataCache& cache, FetchCall& call) {
  call.request.replica_id = call.request.replica();
  if (!has_topic_ids(call)) return;
  for (auto& topic : call.request.topics) topic.name = cache.name_of(topic.id).value_or("");
}

// The fetch was sent by an earlier process of the follower, and has been long on its way.
bool is_from_earlier_process(const MetadataCache& cache, const FetchCall& call) {
  if (!call.request.replica_state) return false;
  const BrokerInfo* const follower = cache.find(call.request.replica_id);
  return follower != nullptr && is_stale(follower_epoch(call), follower->epoch);
}

Offset read_limit(const FetchCall& call, const Partition& partition) {
  const Log& log = partition.log();
  if (reads_committed(call)) return log.last_stable_offset();
  if (!is_from_follower(call)) return log.high_watermark();
  return partition.is_throttled_for(call.request.replica_id) ? log.start() : log.end();
}

void describe_log(const Log& log, Fetched& result) {
  result.high_watermark = log.high_watermark();
  result.last_stable_offset = log.last_stable_offset();
  result.log_start = log.start();
}

// Only the leader sends a consumer elsewhere. The consumer comes back to it after an error, or
// after its metadata.max.age.ms.
std::optional<BrokerId> nearer_replica(const BrokerContext& broker, const FetchCall& call,
                                       const Partition& partition, Offset fetch_offset) {
  if (call.request.rack.empty() || is_from_follower(call) || !partition.is_leader() ||
      trim(broker.settings.text("replica.selector.class")) != kRackAwareSelector) {
    return std::nullopt;
  }
  const auto is_in_rack = [&](BrokerId id) {
    const BrokerInfo* const live = broker.metadata.find(id);
    return live != nullptr && live->rack == call.request.rack;
  };
  if (is_in_rack(broker.id)) return std::nullopt;
  return nearest_follower(*partition.leadership(), fetch_offset, is_in_rack);
}

// The partition, if it can be read as asked. Otherwise `result` says why not.
Partition* find_readable(Services services, const FetchCall& call,
                         const wire::FetchTopic<Asked>& topic, const Asked& asked,
                         Fetched& result) {
  const auto refuse = [&](Error error) -> Partition* {
    result.error = error;
    return nullptr;
  };
  if (!is_known(call.request.isolation_level)) return refuse(Error::kUnknownServerError);
  if (has_topic_ids(call) && topic.name.empty()) return refuse(Error::kUnknownTopicId);
  const TopicPartition id{topic.name, asked.index};
  if (services.broker.metadata.find(id) == nullptr) return refuse(Error::kUnknownTopicOrPartition);
  // From version 11 a consumer may read from a follower.
  const auto [partition, error] =
      is_from_follower(call) || call.version() < 11
          ? services.replicas.find_leader(id, asked.current_leader_epoch)
          : services.replicas.find_replica(id, asked.current_leader_epoch);
  if (partition == nullptr) return refuse(error);
  if (is_from_follower(call) && !partition->has_follower(call.request.replica_id)) {
    const bool names_epoch = asked.current_leader_epoch != kNoLeaderEpoch;
    return refuse(names_epoch ? Error::kUnknownLeaderEpoch : Error::kNotLeaderOrFollower);
  }
  if (is_from_earlier_process(services.broker.metadata, call))
    return refuse(Error::kNotLeaderOrFollower);

  const Log& log = partition->log();
  if (has_topic_ids(call) && log.topic_id() != topic.id) return refuse(Error::kInconsistentTopicId);
  if (call.version() < 10 && codec_of(log.config()) == Compression::kZstd)
    return refuse(Error::kUnsupportedCompressionType);
  if (const auto nearer = nearer_replica(services.broker, call, *partition, asked.fetch_offset)) {
    describe_log(log, result);
    result.preferred_read_replica = *nearer;
    return nullptr;
  }
  if (asked.fetch_offset < log.start()) return refuse(Error::kOffsetOutOfRange);
  if (asked.last_fetched_epoch != kNoLeaderEpoch) {
    const auto here = log.epochs().end_of(asked.last_fetched_epoch, log.end());
    if (!here) return refuse(Error::kOffsetOutOfRange);
    if (has_diverged(*here, asked.last_fetched_epoch, asked.fetch_offset)) {
      describe_log(log, result);
      result.diverging_epoch = {here->epoch, here->end};
      return nullptr;
    }
  }
  return asked.fetch_offset > log.end() ? refuse(Error::kOffsetOutOfRange) : partition;
}

// Only a fetch without an error counts as progress, and it counts when it arrives, not when it is
// answered.
void note_progress(Services services, FetchCall& call) {
  for (const auto& topic : call.request.topics) {
    for (const Asked& asked : topic.partitions) {
      Fetched unused;
      Partition* partition = find_readable(services, call, topic, asked, unused);
      if (partition == nullptr) continue;
      const BrokerId follower = call.request.replica_id;
      const bool is_news =
          call.tap.note_follower_progress(*partition, follower, asked.fetch_offset);
      partition->note_follower_fetch(follower, follower_epoch(call), asked.fetch_offset,
                                     asked.log_start);
      if (is_news) call.tap.note_wait(*partition, asked.fetch_offset);
    }
  }
}

// A new high watermark alone does not end a follower's wait, so the follower learns it one fetch
// later.
bool is_worth_answering(Services services, FetchCall& call) {
  services.replicas.sessions().recall(call.request);
  std::int64_t bytes = 0;
  for (const auto& topic : call.request.topics) {
    for (const Asked& asked : topic.partitions) {
      Fetched unused;
      Partition* partition = find_readable(services, call, topic, asked, unused);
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
         (call.request.topics.empty() && call.response.session_id == 0);
}

// The broker does not filter. The consumer drops the records of these transactions.
void add_aborted_transactions(const Log& log, Offset from, Fetched& result) {
  Offset to = from;
  std::string_view rest = result.records.view();
  while (const auto header = parse_batch_header(rest)) {
    to = header->end_offset();
    rest.remove_prefix(std::min<std::int64_t>(header->size, std::ssize(rest)));
  }
  if (to == from) return;
  for (const AbortedTransaction& aborted : log.aborted().overlapping(from, to))
    result.aborted_transactions->push_back({aborted.producer_id, aborted.first_offset});
}

// This says where Kafka gives a list, even an empty one, and not null.
bool lists_aborted_transactions(const FetchCall& call, bool is_readable, Error error) {
  if (is_readable) return call.request.isolation_level == wire::Isolation::kReadCommitted;
  return error == Error::kUnknownTopicOrPartition || error == Error::kUnknownTopicId ||
         error == Error::kUnknownServerError;
}

void answer(Services services, FetchCall& call) {
  const std::int64_t budget = std::min<std::int64_t>(
      call.request.bytes_max, services.broker.settings.number("fetch.max.bytes"));
  std::int64_t spent = 0;
  std::vector<TopicPartition> unserved;
  services.replicas.sessions().recall(call.request);
  for (const auto& topic : call.request.topics) {
    call.response.topics.push_back({.name = topic.name, .id = topic.id});
    auto& results = call.response.topics.back().partitions;
    for (const Asked& asked : topic.partitions) {
      Fetched& result = results.emplace_back(asked.index);
      Partition* partition = find_readable(services, call, topic, asked, result);
      if (lists_aborted_transactions(call, partition != nullptr, result.error)) {
        result.aborted_transactions.emplace();
      }
      if (partition == nullptr) continue;
      Log& log = partition->log();
      describe_log(log, result);
      result.records =
          log.read(asked.fetch_offset, read_limit(call, *partition),
                   std::min<std::int64_t>(asked.bytes_max, budget - spent), spent == 0);
      if (reads_committed(call)) add_aborted_transactions(log, asked.fetch_offset, result);
      spent += std::ssize(result.records);
      if (result.records.empty() && asked.fetch_offset < log.end()) unserved.push_back(log.id());
      if (is_from_follower(call)) {
        partition->note_sent_to_follower(std::ssize(result.records));
      } else {
        services.broker.metrics.bytes_out += std::ssize(result.records);
      }
      if (services.broker.platform.disk.failure())
        result = {asked.index, Error::kKafkaStorageError};
      call.tap.note_records_sent(log, asked.fetch_offset, result.records);
    }
  }
  services.replicas.sessions().note_answer(call.request, unserved);
  call.reply();
}

// Only a live broker gets a session. Any other client is told that it has none, and so names all
// its partitions in each fetch.
Error join_session(Services services, FetchCall& call) {
  wire::FetchRequest& request = call.request;
  const auto is_unknown = [&](const auto& topic) {
    return has_topic_ids(call) && topic.name.empty();
  };
  if (request.session_epoch > 0) {
    if (const Error error = services.replicas.sessions().update(request); error != Error::kNone)
      return error;
  } else if (request.session_epoch == 0 && services.broker.metadata.is_alive(request.replica_id) &&
             std::ranges::none_of(request.topics, is_unknown)) {
    services.replicas.sessions().open(request);
  } else {
    request.session_id = 0;
  }
  call.response.session_id = request.session_id;
  return Error::kNone;
}

std::vector<TopicPartition> partitions_to_watch(const wire::FetchRequest& request) {
  if (request.session_id != 0) return {FetchSessions::key_of(request.replica_id)};
  std::vector<TopicPartition> watched;
  for (const auto& topic : request.topics) {
    for (const Asked& asked : topic.partitions) watched.push_back({topic.name, asked.index});
  }
  return watched;
}

void handle_fetch(Services services, FetchCall::Pointer call) {
  add_names(services.broker.metadata, *call);
  if (const Error error = join_session(services, *call); error != Error::kNone) {
    return call->reply({.error = error});
  }
  if (!is_known(call->request.isolation_level)) call->response.error = Error::kUnknownServerError;
  if (is_from_follower(*call)) {
    note_progress(services, *call);
  } else {
    services.broker.platform.tap.note_client(TapNote::Kind::kOutsideFetch,
                                             call->header.client_id.value_or(""));
  }
  services.replicas.purgatory().park(
      {[=] { return is_worth_answering(services, *call); }, [=] { answer(services, *call); }},
      partitions_to_watch(call->request), Milliseconds{call->request.wait_max_ms});
  call->tap.note_plain_request();
}

}  // namespace

Routes fetch_routes(ClusterMode mode) {
  if (mode == ClusterMode::kKraft) return {route(handle_fetch).up_to(kKraftFetchVersion)};
  return {route(handle_fetch)};
}

}  // namespace brokerlab::api
