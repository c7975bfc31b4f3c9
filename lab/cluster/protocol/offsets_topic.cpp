#include "lab/cluster/protocol/offsets_topic.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/config/value_check.h"
#include "brokerd/events/transaction.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/find_coordinator.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kOffsetsFactorKey = "offsets.topic.replication.factor";
constexpr std::size_t kOffsetsFactorDefault = 3;
constexpr Milliseconds kOffsetsTopicRest{10};

}  // namespace

Properties fit_offsets_topic(Context& context, const Properties& chosen, std::size_t broker_count) {
  Properties lowered;
  std::vector<std::string> changes;
  const auto lower = [&](const char* key, std::size_t standard) {
    if (broker_count >= standard || chosen.contains(key)) return;
    lowered[key] = std::to_string(broker_count);
    changes.push_back(fmt::format("{} from {} to {}", key, standard, broker_count));
  };
  lower(kOffsetsFactorKey, kOffsetsFactorDefault);
  lower("transaction.state.log.replication.factor", 3);
  lower("transaction.state.log.min.isr", 2);
  if (changes.empty()) return {};
  context.console.note(wrap(fmt::format(
      "Lowered {}, the number of brokers, so that consumer groups and transactions work.",
      listed(changes, "and"))));
  return lowered;
}

std::int64_t offsets_factor_in(const Properties& settings) {
  const auto found = settings.find(kOffsetsFactorKey);
  const auto factor = found != settings.end() ? integer_in(found->second) : std::nullopt;
  return factor.value_or(kOffsetsFactorDefault);
}

void prepare_offsets_topic(Context& context, const std::string& group) {
  const Snapshot cluster = context.snapshot();
  const std::vector<const BrokerStatus*> brokers = brokers_in_touch(cluster);
  if (cluster.topics.contains(kOffsetsTopic) || brokers.empty()) return;
  const wire::FindCoordinatorRequest request{group};
  const auto ask = [&](const BrokerStatus& broker, const CallOptions& patience) {
    return call(context, broker, request, patience);
  };
  const Duration timeout = 3 * context.units().session;
  wire::FindCoordinatorResponse answer;
  bool is_refused = false;
  const auto is_decided = [&] {
    answer = ask(*brokers.front(), {timeout});
    is_refused = answer.error_message.value_or("").find(kOffsetsFactorKey) != std::string::npos;
    return is_refused || answer.error == Error::kNone;
  };
  try {
    if (!context.wait_until({"a coordinator", timeout, false, kOffsetsTopicRest}, is_decided))
      return;
  } catch (const NoAnswer&) {
    return;  // The client will report that.
  }
  if (is_refused) {
    throw_refusal("Group " + in_quotes(group) + " has no coordinator", answer.error,
                  answer.error_message);
  }
  await_brokers_knowing(context, [&](const BrokerStatus& broker, const CallOptions& patience) {
    return ask(broker, patience).error == Error::kNone;
  });
}

std::optional<std::string> coordinator_obstacle(const Snapshot& cluster, const std::string& group) {
  const PartitionStatus* const home = home_of_group(cluster, group);
  if (home == nullptr || cluster.offline(*home)) {
    return fmt::format("Group {} has no coordinator, because {}.", in_quotes(group),
                       home == nullptr ? fmt::format("{} does not exist", kOffsetsTopic)
                                       : to_string(home->partition) + " has no leader");
  }
  const BrokerStatus& coordinator = cluster.broker(home->leader());
  if (may_answer(cluster, coordinator)) return std::nullopt;
  const char* state = "is cut off from clients";
  if (coordinator.state == ProcessState::kStopped) state = "is down";
  if (coordinator.state == ProcessState::kPaused) state = "is paused";
  return fmt::format("The coordinator of group {}, broker {}, {}.", in_quotes(group),
                     coordinator.id, state);
}

bool is_idle_offsets_partition(const Snapshot& cluster, const TopicPartition& id) {
  return is_internal_topic(id.topic) &&
         std::ranges::none_of(cluster.brokers, [&](const BrokerStatus& broker) {
           const ReplicaView* const replica = broker.replica(id);
           return replica != nullptr && replica->log_end > Offset{0};
         });
}

OffsetsTopicFilter::OffsetsTopicFilter(const GroupHomes& known) {
  for (const auto& [group, homes] : known) with_groups_.insert(homes.begin(), homes.end());
}

std::size_t OffsetsTopicFilter::apply(Timeline& news) {
  for (const JournalEntry& entry : news) {
    const bool is_use = group_of(entry.event) || entry.event.what.shared<event::TransactionOwner>();
    if (entry.event.partition && is_use) with_groups_.insert(*entry.event.partition);
  }
  return std::erase_if(news, [&](const JournalEntry& entry) { return leaves_out(entry); });
}

bool OffsetsTopicFilter::leaves_out(const JournalEntry& entry) const {
  const auto& partition = entry.event.partition;
  return partition && is_internal_topic(partition->topic) && !with_groups_.contains(*partition);
}

}  // namespace brokerlab::lab
