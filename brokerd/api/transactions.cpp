// AddPartitionsToTxn, AddOffsetsToTxn and EndTxn: requests to a transaction's coordinator.
#include "brokerd/wire/transactions.h"

#include "brokerd/api/dispatch.h"
#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/transactions/transaction_coordinator.h"

namespace brokerlab::api {
namespace {

using AddCall = Call<wire::AddPartitionsToTxnRequest>;
using OutcomesByTopic = std::vector<wire::Topic<wire::PartitionOutcome>>;

// In all three requests, version 2 is the first that knows PRODUCER_FENCED.
Error as_known_in(std::int16_t version, Error error) {
  return error == Error::kProducerFenced && version < 2 ? Error::kInvalidProducerEpoch : error;
}

OutcomesByTopic outcome_for_each(const std::set<TopicPartition>& partitions,
                                 const std::function<Error(const TopicPartition&)>& error_of) {
  OutcomesByTopic topics;
  for (const TopicPartition& id : partitions)
    wire::topic_entry(topics, id.topic).partitions.push_back({id.index, error_of(id)});
  return topics;
}

// It adds all of the partitions or none.
void add_or_verify(Services services, const wire::AddPartitionsToTxnRequest::Transaction& asked,
                   std::int16_t version, const std::function<void(OutcomesByTopic)>& done) {
  const std::set<TopicPartition> partitions = wire::partitions_in(asked.topics);
  const ProducerEpoch claimed{asked.producer_id, asked.producer_epoch};
  const auto is_unknown = [&](const auto& id) {
    return services.broker.metadata.find(id) == nullptr;
  };
  if (std::ranges::any_of(partitions, is_unknown)) {
    return done(outcome_for_each(partitions, [&](const TopicPartition& id) {
      return is_unknown(id) ? Error::kUnknownTopicOrPartition : Error::kOperationNotAttempted;
    }));
  }
  if (asked.verify_only) {
    return done(outcome_for_each(partitions, [&](const TopicPartition& id) {
      return services.transactions.verify_partition(asked.transactional_id, claimed, id);
    }));
  }
  services.transactions.add_partitions(
      asked.transactional_id, claimed, partitions, [=](Error error, ProducerEpoch /*unchanged*/) {
        done(outcome_for_each(partitions,
                              [&](const auto& /*id*/) { return as_known_in(version, error); }));
      });
}

void handle_add_partitions(Services services, AddCall::Pointer call) {
  const wire::AddPartitionsToTxnRequest& request = call->request;
  if (call->version() <= wire::AddPartitionsToTxnRequest::kClientVersionMax) {
    return add_or_verify(
        services, request.of_client, call->version(),
        [call](OutcomesByTopic topics) { call->reply({.topics = std::move(topics)}); });
  }
  const std::size_t count = request.transactions.size();
  call->response.transactions.resize(count);
  const auto one_done = after_count(count + 1, [call] { call->reply(); });
  for (std::size_t i = 0; i < count; ++i) {
    add_or_verify(services, request.transactions[i], call->version(), [=](OutcomesByTopic topics) {
      call->response.transactions[i] = {call->request.transactions[i].transactional_id,
                                        std::move(topics)};
      one_done();
    });
  }
  one_done();
}

// To the transaction, a group's offsets are records in one more partition.
void handle_add_offsets(Services services, Call<wire::AddOffsetsToTxnRequest>::Pointer call) {
  const wire::AddOffsetsToTxnRequest& request = call->request;
  services.transactions.add_partitions(
      request.transactional_id, {request.producer_id, request.producer_epoch},
      {services.groups.topic().partition_of(request.group)},
      [call](Error error, ProducerEpoch /*unchanged*/) {
        call->reply({.error = as_known_in(call->version(), error)});
      });
}

void handle_end_txn(Services services, Call<wire::EndTxnRequest>::Pointer call) {
  const wire::EndTxnRequest& request = call->request;
  const bool is_newer = call->version() >= wire::kNewerEndTxnVersion;
  services.transactions.end_transaction(
      request.transactional_id, {request.producer_id, request.producer_epoch}, request.commit,
      is_newer ? TransactionProtocol::kNewer : TransactionProtocol::kOlder,
      [call](Error error, ProducerEpoch next) {
        call->reply({.error = as_known_in(call->version(), error),
                     .producer_id = next.id,
                     .producer_epoch = next.epoch});
      });
}

}  // namespace

Routes transaction_routes(ClusterMode mode) {
  const Route end = route(handle_end_txn);
  return {route(handle_add_partitions), route(handle_add_offsets),
          mode == ClusterMode::kKraft ? end.up_to(wire::kNewerEndTxnVersion) : end};
}

}  // namespace brokerlab::api
