// ListTransactions, DescribeTransactions and DescribeProducers.
#include "brokerd/wire/transaction_admin.h"

#include "brokerd/api/dispatch.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/transactions/transaction_coordinator.h"

namespace brokerlab::api {
namespace {

// It lists only the ids that this broker coordinates, so a client asks every broker.
void handle_list_transactions(Services services,
                              Call<wire::ListTransactionsRequest>::Pointer call) {
  const wire::ListTransactionsRequest& request = call->request;
  const std::set<std::string> states(request.states.begin(), request.states.end());
  const std::set<std::int64_t> producers(request.producer_ids.begin(), request.producer_ids.end());
  for (const std::string& state : states) {
    if (std::ranges::count(kTransactionStateNames, state) == 0)
      call->response.unknown_states.push_back(state);
  }
  const std::int64_t now_ms = services.broker.platform.clock.unix_time_ms();
  for (const auto& [index, partition] : services.transactions.partitions()) {
    if (partition.is_loading()) return call->reply({.error = Error::kCoordinatorLoadInProgress});
    for (const auto& [id, entry] : partition.entries()) {
      const Transaction& transaction = entry.transaction;
      const std::string state = to_string(transaction.state);
      if ((states.empty() || states.contains(state)) &&
          (producers.empty() || producers.contains(transaction.producer.id)) &&
          (request.older_than_ms < 0 ||
           transaction.start_time_ms < now_ms - request.older_than_ms)) {
        call->response.transactions.push_back({id, transaction.producer.id, state});
      }
    }
  }
  call->reply();
}

wire::DescribeTransactionsResponse::Transaction describe_transaction(
    TransactionCoordinator& coordinator, const std::string& id) {
  const auto [error, home, entry] = coordinator.find(id);
  if (error != Error::kNone) return {error, id};
  if (entry == nullptr) return {Error::kTransactionalIdNotFound, id};
  const Transaction& transaction = entry->transaction;
  const std::set<TopicPartition>* const unmarked = coordinator.markers().unmarked(id);
  return {.transactional_id = id,
          .state = to_string(transaction.state),
          .timeout_ms = transaction.timeout_ms,
          .start_time_ms = transaction.start_time_ms,
          .producer_id = transaction.producer.id,
          .producer_epoch = transaction.producer.epoch,
          .topics = wire::by_topic(unmarked != nullptr ? *unmarked : transaction.partitions)};
}

// Here and below, what is named twice is described once. Otherwise a short request could ask for a
// reply of gigabytes.
void handle_describe_transactions(Services services,
                                  Call<wire::DescribeTransactionsRequest>::Pointer call) {
  std::set<std::string_view> seen;
  for (const std::string& id : call->request.transactional_ids) {
    if (seen.insert(id).second)
      call->response.transactions.push_back(describe_transaction(services.transactions, id));
  }
  call->reply();
}

wire::DescribeProducersResponse::Partition describe_producers(Services services,
                                                              const TopicPartition& id) {
  if (const auto problem = check_topic_name(id.topic))
    return {id.index, Error::kInvalidTopicException, problem};
  const auto [replica, error] = services.replicas.find_replica(id);
  wire::DescribeProducersResponse::Partition result{id.index, error};
  if (replica == nullptr) return result;
  for (const auto& [producer_id, state] : replica->log().producers().all()) {
    result.producers.push_back({producer_id, state.epoch, state.last_sequence(),
                                state.last_timestamp, state.coordinator_epoch,
                                state.transaction_start.value_or(kNoOffset)});
  }
  return result;
}

void handle_describe_producers(Services services,
                               Call<wire::DescribeProducersRequest>::Pointer call) {
  for (const TopicPartition& id : wire::partitions_in(call->request.topics)) {
    wire::topic_entry(call->response.topics, id.topic)
        .partitions.push_back(describe_producers(services, id));
  }
  call->reply();
}

}  // namespace

Routes transaction_admin_routes() {
  return {route(handle_list_transactions), route(handle_describe_transactions),
          route(handle_describe_producers)};
}

}  // namespace brokerlab::api
