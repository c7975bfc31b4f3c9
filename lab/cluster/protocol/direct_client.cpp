#include "lab/cluster/protocol/direct_client.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/wire/find_coordinator.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr int kAttemptsPerSession = 100;

// Null if the topic of that kind of coordinator does not exist.
const PartitionStatus* partition_of_addressee(const Snapshot& cluster, const Addressee& addressee) {
  using enum Addressee::Role;
  if (addressee.role == kGroupCoordinator) return home_of_group(cluster, addressee.name);
  if (addressee.role == kTransactionCoordinator)
    return home_of_transaction(cluster, addressee.name);
  return &cluster.partition({addressee.name, addressee.partition});
}

// A broker creates the topic when it is first asked for a coordinator.
std::string ask_for_coordinator(Context& context, const Snapshot& cluster,
                                const Addressee& addressee, Duration timeout) {
  const wire::FindCoordinatorRequest request{addressee.name,
                                             addressee.role == Addressee::Role::kGroupCoordinator
                                                 ? wire::CoordinatorType::kGroup
                                                 : wire::CoordinatorType::kTransaction};
  std::string explanation;
  ask_any_broker(context, cluster, timeout, [&](const auto& broker, const CallOptions& patience) {
    explanation = call(context, broker, request, patience).error_message.value_or("");
  });
  return explanation;
}

}  // namespace

bool may_pass(Error error) {
  using enum Error;
  constexpr Error kPassing[] = {kRequestTimedOut,         kNetworkException,
                                kBrokerNotAvailable,      kLeaderNotAvailable,
                                kNotLeaderOrFollower,     kUnknownTopicOrPartition,
                                kNotEnoughReplicas,       kNotEnoughReplicasAfterAppend,
                                kKafkaStorageError,       kOffsetNotAvailable,
                                kCoordinatorNotAvailable, kCoordinatorLoadInProgress,
                                kNotCoordinator,          kConcurrentTransactions,
                                kUnstableOffsetCommit};
  return std::ranges::count(kPassing, error) > 0;
}

Error DirectClient::try_once(const Addressee& addressee, const Attempt& attempt, Duration left,
                             ClientError& met) {
  const Snapshot cluster = context_.snapshot();
  const PartitionStatus* const partition = partition_of_addressee(cluster, addressee);
  const bool is_leader = addressee.role == Addressee::Role::kLeader;
  if (is_leader) met.partition = addressee.partition;
  try {
    if (partition == nullptr) met.detail = ask_for_coordinator(context_, cluster, addressee, left);
    if (partition == nullptr || cluster.offline(*partition))
      return is_leader ? Error::kLeaderNotAvailable : Error::kCoordinatorNotAvailable;
    met.broker = partition->leader();
    const auto is_replaced = [&] {
      const Snapshot later = context_.snapshot();
      const PartitionStatus* const now = partition_of_addressee(later, addressee);
      return now == nullptr || now->leader() != met.broker;
    };
    return attempt(cluster.broker(met.broker), {.timeout = left, .should_give_up = is_replaced});
  } catch (const NoAnswer& silence) {
    return silence.error;
  }
}

void DirectClient::ask(const Addressee& addressee, const std::string& what,
                       const Attempt& attempt) {
  const Duration deadline = context_.client_time() + timeout_;
  std::set<ClientError> troubles;
  ClientError last;
  const auto is_answered = [&] {
    const Duration left = deadline - context_.client_time();
    if (left <= Duration::zero() && !troubles.empty()) return false;
    last = {};
    last.error = try_once(addressee, attempt, std::max<Duration>(left, Milliseconds(1)), last);
    if (last.error != Error::kNone) troubles.insert(last);
    return !may_pass(last.error);
  };
  const Duration rest = context_.units().session / kAttemptsPerSession;
  if (context_.wait_until({"an answer", timeout_, false, rest}, is_answered)) {
    if (last.error == Error::kNone) return;
    throw RequestFailed(wrap(fmt::format("Could not {}: broker {} answered {}.", what, last.broker,
                                         to_string(last.error))),
                        {to_string(last.error)}, last.error);
  }
  std::vector<ClientError> met(troubles.begin(), troubles.end());
  const std::string message =
      wrap(fmt::format("Could not {} within {} (REQUEST_TIMED_OUT). The client met:", what,
                       format_duration(timeout_))) +
      list_client_errors(addressee.name, met);
  met.push_back({Error::kRequestTimedOut});
  throw RequestFailed(message, error_names(met), Error::kRequestTimedOut);
}

}  // namespace brokerlab::lab
