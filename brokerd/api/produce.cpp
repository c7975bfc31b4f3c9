// Produce. The leader appends at once, with no sync. acks=1 is answered then; acks=all waits until
// the high watermark has passed the batch. No error after the append removes the batch, so a write
// that failed may well be read later. The first batch of a transaction waits for the coordinator's
// word before it is appended. Kafka: ReplicaManager.appendRecords.
#include "brokerd/wire/produce.h"

#include <fmt/core.h>

#include "brokerd/api/dispatch.h"
#include "brokerd/log/batch_check.h"
#include "brokerd/log/legacy_messages.h"
#include "brokerd/log/recompression.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/transactions/transaction_journal.h"
#include "brokerd/transactions/transaction_verifier.h"

namespace brokerlab::api {
namespace {

using ProduceCall = Call<wire::ProduceRequest>;
using Produced = wire::ProduceResponse::Partition;

// An acks=all write that is in the leader's log.
struct Unreplicated {
  TopicPartition id;
  Offset end;
  Produced* result;
};

// The checks that do not need the log.
std::optional<Refusal> check_request(Services services, const ProduceCall& call,
                                     const TopicPartition& id, const Bytes& batch) {
  const std::int16_t acks = call.request.acks;
  if (services.broker.metadata.find(id) == nullptr) return Refusal{Error::kUnknownTopicOrPartition};
  if (auto refusal = call.version() >= 3 ? check_framing(batch) : std::nullopt) return refusal;
  const auto header = parse_batch_header(batch.view());
  if (header && header->compression() >= Compression::kZstd && call.version() < 7) {
    const bool is_known = header->compression() == Compression::kZstd;
    return Refusal{is_known ? Error::kUnsupportedCompressionType : Error::kUnknownServerError};
  }
  if (acks != 0 && acks != 1 && acks != wire::kAcksAll) return Refusal{Error::kInvalidRequiredAcks};
  if (is_internal_topic(id.topic)) return Refusal{Error::kInvalidTopicException};
  // A produce names no leader epoch, so a leader that does not know that it has been replaced
  // passes this check.
  const auto [leader, error] = services.replicas.find_leader(id);
  return leader == nullptr ? std::optional(Refusal{error}) : std::nullopt;
}

std::optional<BatchRefusal> check_write(const Partition& leader, const ProduceCall& call,
                                        Bytes& batch, std::int64_t unix_time_ms) {
  if (call.request.acks == wire::kAcksAll && leader.is_under_min_isr()) {
    return BatchRefusal{
        {Error::kNotEnoughReplicas,
         fmt::format("The ISR is {}, and min.insync.replicas is {}.",
                     to_string(leader.leadership()->isr), leader.policy().min_isr)}};
  }
  if (call.version() < 3 && magic_of(batch.view()) < 2) {
    const auto converted = convert_message_set(batch.view());
    if (!converted) return BatchRefusal{{Error::kCorruptMessage}};
    batch = *converted;
  }
  const TopicConfig& config = leader.log().config();
  if (auto refusal = admit_batch(batch, config, unix_time_ms)) return refusal;
  batch = in_codec_of(config, batch);
  if (std::ssize(batch) <= config.batch_bytes_max) return std::nullopt;
  return BatchRefusal{
      {Error::kMessageTooLarge,
       fmt::format("With compression.type={} the batch has {} bytes, and max.message.bytes is {}.",
                   config.compression, batch.size(), config.batch_bytes_max)}};
}

// What a producer is told if the coordinator has not confirmed its transaction.
Refusal refuse_unverified(Error error, std::int16_t version) {
  using enum Error;
  if (error == kTransactionAbortable) {
    return {version >= 11 ? error : kInvalidTxnState, "The partition is not in the transaction."};
  }
  const bool is_passing =
      error == kNetworkException || error == kCoordinatorLoadInProgress ||
      error == kCoordinatorNotAvailable || error == kNotCoordinator ||
      (error == kConcurrentTransactions && version < wire::kNewerProduceVersion);
  if (!is_passing) return {error};
  // This error is misleading, but it is one after which every client tries again.
  return {kNotEnoughReplicas,
          fmt::format("The leader cannot verify the transaction: {}.", to_string(error))};
}

// For a batch that is no duplicate.
std::optional<Refusal> check_producer(Services services, const ProduceCall& call, Log& log,
                                      const BatchHeader& sent,
                                      const TransactionVerifier::Outcome& verified) {
  auto refusal = log.producers().check_sequence(sent);
  if (!refusal && !services.verifier.still_holds(verified, log, sent))
    refusal = {Error::kInvalidTxnState, "Its transaction has ended meanwhile."};
  if (!refusal) return std::nullopt;
  const std::string text = fmt::format("Refused a batch of producer {} for {}. {}",
                                       sent.producer_id, to_string(log.id()), refusal->message);
  if (refusal->error == Error::kInvalidProducerEpoch && call.request.transactional_id) {
    const ProducerEpoch claimed{sent.producer_id, sent.producer_epoch};
    services.broker.platform.journal.record(
        {.what = event::ProducerRefused{owner_fact(*call.request.transactional_id, claimed),
                                        to_string(refusal->error)},
         .partition = log.id(),
         .text = text});
  } else {
    services.broker.platform.journal.warn(text);
  }
  return refusal;
}

// Returns nothing, as write() then does.
std::nullopt_t refuse_write(Metrics& metrics, const BatchRefusal& refusal, Offset log_start,
                            Produced& result) {
  using enum Error;
  const Error error = result.error = refusal.error;
  if (!refusal.message.empty()) result.error_message = refusal.message;
  for (const std::int32_t place : refusal.culprits)
    result.record_errors.push_back({place, refusal.message});
  // Kafka tells where the log starts only with the errors that it did not expect.
  if (error != kMessageTooLarge && error != kRecordListTooLarge && error != kCorruptMessage) {
    result.log_start = log_start;
  }
  if (error != kNotLeaderOrFollower && error != kUnknownTopicOrPartition)
    ++metrics.failed_produce_requests;
  return std::nullopt;
}

// Returns where the batch ends.
std::optional<Offset> write(Services services, ProduceCall& call, const TopicPartition& id,
                            Bytes batch, const TransactionVerifier::Outcome& verified,
                            Produced& result) {
  Metrics& metrics = services.broker.metrics;
  ++metrics.produce_requests;
  if (const auto refusal = check_request(services, call, id, batch)) {
    return refuse_write(metrics, {*refusal}, kNoOffset, result);
  }
  if (verified.error != Error::kNone)
    return refuse_write(metrics, {refuse_unverified(verified.error, call.version())}, kNoOffset,
                        result);
  Partition& leader = *services.replicas.find_leader(id).partition;
  const std::int64_t now_ms = services.broker.platform.clock.unix_time_ms();
  if (const auto refusal = check_write(leader, call, batch, now_ms)) {
    return refuse_write(metrics, *refusal, leader.log().start(), result);
  }
  // A retry is answered as the first try would have been, and so also waits for the replicas.
  const BatchHeader sent = *parse_batch_header(batch.view());
  const auto original = leader.log().producers().find_duplicate(sent);
  if (const auto refusal =
          original ? std::nullopt : check_producer(services, call, leader.log(), sent, verified)) {
    return refuse_write(metrics, {*refusal}, leader.log().start(), result);
  }
  const BatchHeader header = original ? *original : leader.append(batch);
  if (services.broker.platform.disk.failure()) {
    result.error = Error::kKafkaStorageError;
    return std::nullopt;
  }
  if (!original) leader.log().tap(TapNote::Kind::kWritten, header.base_offset, header.end_offset());
  if (call.request.acks != wire::kAcksAll) {
    call.tap.note_acknowledgement(leader.log(), header.base_offset, header.end_offset());
  } else {
    call.tap.note_wait(leader, header.end_offset());
  }
  result.base_offset = header.base_offset;
  result.log_start = leader.log().start();
  if (leader.log().config().log_append_time) result.log_append_time_ms = header.max_timestamp;
  return header.end_offset();
}

// From version 10 on, a broker that does not lead a partition says which one does.
void reply_to_produce(Services services, ProduceCall& call) {
  const MetadataCache& cache = services.broker.metadata;
  std::set<BrokerId> named;
  for (auto& topic : call.response.topics) {
    for (Produced& result : topic.partitions) {
      if (result.error != Error::kNotLeaderOrFollower || call.version() < 10) continue;
      const MetadataCache::Partition* const state = cache.find({topic.name, result.index});
      if (state == nullptr) continue;
      result.current_leader = {state->leader, state->leader_epoch};
      const Endpoint* const address = cache.address_of(state->leader, call.responder.listener());
      if (address == nullptr || !named.insert(state->leader).second) continue;
      if (!call.response.leaders) call.response.leaders.emplace();
      call.response.leaders->push_back({state->leader, *address, cache.find(state->leader)->rack});
    }
  }
  call.reply();
}

void await_replicas(Services services, ProduceCall::Pointer call,
                    std::vector<Unreplicated> writes) {
  std::vector<TopicPartition> watched;
  for (const Unreplicated& waiting : writes) {
    waiting.result->error = Error::kRequestTimedOut;  // Until something else is known.
    watched.push_back(waiting.id);
  }
  auto all_settled = [services, call, writes = std::move(writes)]() mutable {
    std::erase_if(writes, [&](const Unreplicated& waiting) {
      const auto [leader, error] = services.replicas.find_leader(waiting.id);
      const auto outcome = leader != nullptr ? leader->acks_all_outcome(waiting.end) : error;
      if (outcome) waiting.result->error = *outcome;
      if (outcome == Error::kNone && leader != nullptr) {
        call->tap.note_acknowledgement(leader->log(), waiting.result->base_offset, waiting.end);
      }
      return outcome.has_value();
    });
    return writes.empty();
  };
  services.replicas.purgatory().park(
      {std::move(all_settled), [=] { reply_to_produce(services, *call); }}, watched,
      Milliseconds{call->request.timeout_ms});
}

void refuse_produce(ProduceCall& call, Error error) {
  if (call.request.acks == 0)
    return call.responder.hang_up("an acks=0 write met " + to_string(error) + ".");
  for (const auto& topic : call.request.topics) {
    auto& results = call.response.topics.emplace_back(topic.name).partitions;
    for (const auto& asked : topic.partitions) results.push_back({asked.index, error});
  }
  call.reply();
}

void write_all(Services services, ProduceCall::Pointer call,
               const TransactionVerifier::Outcomes& verified) {
  const auto outcome_of = [&](const TopicPartition& id) {
    return verified.contains(id) ? verified.at(id) : TransactionVerifier::Outcome{};
  };
  std::vector<Unreplicated> written;
  Error last_error = Error::kNone;
  for (const auto& topic : std::exchange(call->request.topics, {})) {
    auto& results = call->response.topics.emplace_back(topic.name).partitions;
    results.reserve(topic.partitions.size());  // `written` points into it.
    for (const auto& [index, batch] : topic.partitions) {
      TopicPartition id{topic.name, index};
      Produced& result = results.emplace_back(index);
      if (const auto end = write(services, *call, id, batch, outcome_of(id), result)) {
        written.push_back({std::move(id), *end, &result});
      } else {
        last_error = result.error;
      }
    }
  }
  if (call->request.acks == wire::kAcksAll)
    return await_replicas(services, call, std::move(written));
  if (call->request.acks != 0) return reply_to_produce(services, *call);
  // With no reply to carry an error, closing the connection is the only way to make the client
  // refresh its metadata.
  if (last_error == Error::kNone) return call->responder.send_nothing();
  call->responder.hang_up("an acks=0 write met " + to_string(last_error) + ".");
}

void handle_produce(Services services, ProduceCall::Pointer call) {
  // Kafka 4 still advertises these versions, because librdkafka would not compress otherwise.
  if (services.broker.is_kraft() && call->version() < 3)
    return call->responder.hang_up("Kafka 4 has removed the versions of Produce below 3.");
  std::map<TopicPartition, BatchHeader> transactional;
  std::optional<ProducerEpoch> producer;
  for (const auto& topic : call->request.topics) {
    for (const auto& [index, batch] : topic.partitions) {
      const auto header = parse_batch_header(batch.view());
      if (!header || !header->is_transactional()) continue;
      if (!call->request.transactional_id)
        return refuse_produce(*call, Error::kTransactionalIdAuthorizationFailed);
      if (header->producer_id <= kNoProducerId) continue;  // It is refused as invalid.
      const ProducerEpoch claimed{header->producer_id, header->producer_epoch};
      if (producer.value_or(claimed) != claimed)
        return refuse_produce(*call, Error::kInvalidProducerIdMapping);
      producer = claimed;
      transactional.try_emplace({topic.name, index}, *header);
    }
  }
  if (transactional.empty()) return write_all(services, call, {});
  const bool is_newer = call->version() >= wire::kNewerProduceVersion;
  services.verifier.verify(*call->request.transactional_id, transactional,
                           is_newer ? TransactionProtocol::kNewer : TransactionProtocol::kOlder,
                           std::bind_front(write_all, services, call));
}

}  // namespace

Routes produce_routes(ClusterMode mode) {
  const Route produce = route(handle_produce);
  return {mode == ClusterMode::kKraft ? produce.up_to(wire::kNewerProduceVersion) : produce};
}

}  // namespace brokerlab::api
