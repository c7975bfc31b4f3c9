#include "lab/cluster/protocol/transaction_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::lab {
namespace {

// False if the broker could not tell of all its ids.
bool add_transactions_of(Context& context, const Snapshot& cluster, const BrokerStatus& broker,
                         Duration timeout, TransactionListing& listing) {
  if (!may_answer(cluster, broker)) return false;
  try {
    const auto listed = call(context, broker, wire::ListTransactionsRequest{}, {timeout});
    wire::DescribeTransactionsRequest request;
    for (const auto& each : listed.transactions) {
      // A broker that has been replaced may still believe that it is the coordinator.
      if (home_of_transaction(cluster, each.transactional_id)->leader() == broker.id)
        request.transactional_ids.push_back(each.transactional_id);
    }
    bool is_whole = listed.error == Error::kNone;
    if (request.transactional_ids.empty()) return is_whole;
    for (const TransactionReport& report : call(context, broker, request, {timeout}).transactions) {
      if (report.error == Error::kNone)
        listing.by_id[report.transactional_id] = {broker.id, report};
      is_whole &= report.error == Error::kNone || report.error == Error::kTransactionalIdNotFound;
    }
    return is_whole;
  } catch (const NoAnswer&) {
    return false;
  }
}

}  // namespace

std::optional<TransactionReport> describe_transaction(Context& context, const Snapshot& cluster,
                                                      const std::string& id, Duration timeout) {
  const PartitionStatus* const home = home_of_transaction(cluster, id);
  if (home == nullptr) return std::nullopt;
  if (cluster.offline(*home)) {
    throw_refusal("The transactional id " + in_quotes(id) + " has no coordinator",
                  Error::kCoordinatorNotAvailable,
                  to_string(home->partition) + ", which holds it, has no leader.");
  }
  const BrokerStatus& coordinator = cluster.broker(home->leader());
  const auto answer =
      call(context, coordinator, wire::DescribeTransactionsRequest{{id}}, {timeout});
  if (answer.transactions.size() != 1) throw_garbled_reply(coordinator);
  const TransactionReport& report = answer.transactions[0];
  if (report.error == Error::kNone) return report;
  if (report.error == Error::kTransactionalIdNotFound) return std::nullopt;
  throw_refusal(fmt::format("Broker {} cannot describe {}", coordinator.id, in_quotes(id)),
                report.error, "Look at `ctl status`.");
}

TransactionListing list_transactions(Context& context, const Snapshot& cluster, Duration timeout) {
  TransactionListing listing;
  if (!cluster.topics.contains(kTransactionTopic)) return listing;
  std::map<BrokerId, std::int64_t> led;
  for (const PartitionStatus& home : cluster.topic(kTransactionTopic).partitions)
    ++led[cluster.offline(home) ? kNoBroker : home.leader()];
  for (const auto& [leader, count] : led) {
    if (leader == kNoBroker ||
        !add_transactions_of(context, cluster, cluster.broker(leader), timeout, listing))
      listing.unheard_partitions += count;
  }
  return listing;
}

}  // namespace brokerlab::lab
