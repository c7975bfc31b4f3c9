#include "lab/cluster/protocol/group_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/coordinator/group_rules.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/group_offsets.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::lab {
namespace {

void add_assignments(GroupReport& report) {
  for (const auto& member : report.group.members) {
    for (const TopicPartition& id :
         assigned_partitions(report.group.protocol_type, member.assignment)) {
      report.partitions[id].member_id = member.id;
    }
  }
}

const ReplicaView* view_at_leader(const Snapshot& cluster, const TopicPartition& id) {
  const auto topic = cluster.topics.find(id.topic);
  if (topic == cluster.topics.end()) return nullptr;
  if (id.index < 0 || id.index >= std::ssize(topic->second.partitions)) return nullptr;
  const BrokerId leader = topic->second.partitions[id.index].leader();
  const ReplicaView* const replica = cluster.replica(leader, id);
  if (replica == nullptr || replica->role != Role::kLeader) return nullptr;
  return replica;
}

// A group that has stopped early has no commit for some partitions, and has read nothing of those.
void add_untouched_partitions(const Snapshot& cluster, GroupReport& report) {
  std::set<std::string> topics;
  for (const auto& [id, progress] : report.partitions) topics.insert(id.topic);
  for (const std::string& name : topics) {
    if (!cluster.topics.contains(name)) continue;
    for (const PartitionStatus& each : cluster.topic(name).partitions) {
      report.partitions.try_emplace(each.partition);
    }
  }
}

}  // namespace

// A new leader's high watermark may be below a commit for a moment.
std::optional<std::int64_t> GroupProgress::records_left() const {
  if (!lag() || is_beyond_log) return std::nullopt;
  return std::max<std::int64_t>(*lag(), 0);
}

std::optional<std::int64_t> GroupReport::total_lag() const {
  if (partitions.empty()) return std::nullopt;
  std::int64_t total = 0;
  for (const auto& [id, progress] : partitions) {
    if (!progress.high_watermark || progress.is_beyond_log) return std::nullopt;
    total += progress.records_left().value_or(*progress.high_watermark - progress.log_start);
  }
  return total;
}

void add_high_watermarks(const Snapshot& cluster, GroupReport& report) {
  add_untouched_partitions(cluster, report);
  for (auto& [id, progress] : report.partitions) {
    const ReplicaView* const leader = view_at_leader(cluster, id);
    if (leader == nullptr) continue;
    progress.high_watermark = leader->high_watermark;
    progress.log_start = leader->log_start;
    progress.is_beyond_log = progress.committed > leader->log_end;
  }
}

GroupReport ask_coordinator(Context& context, const Snapshot& cluster, const std::string& group,
                            Duration timeout) {
  const PartitionStatus* const found = home_of_group(cluster, group);
  if (found == nullptr) return {};
  const PartitionStatus& home = *found;
  if (cluster.offline(home)) {
    throw_refusal("Group " + in_quotes(group) + " has no coordinator",
                  Error::kCoordinatorNotAvailable,
                  to_string(home.partition) + ", which holds it, has no leader.");
  }
  const BrokerStatus& coordinator = cluster.broker(home.leader());
  auto described = call(context, coordinator, wire::DescribeGroupsRequest{{group}}, {timeout});
  const auto fetched = call(context, coordinator, wire::OffsetFetchRequest{group}, {timeout});
  if (described.groups.size() != 1) throw_garbled_reply(coordinator);
  for (const Error error : {described.groups[0].error, fetched.error}) {
    if (error == Error::kNone) continue;
    throw_refusal(
        fmt::format("Broker {} cannot describe group {}", coordinator.id, in_quotes(group)), error,
        "Look at `ctl status`.");
  }

  GroupReport report{home.partition, coordinator.id, std::move(described.groups[0])};
  add_assignments(report);
  for (const auto& [name, offsets] : fetched.topics) {
    for (const auto& each : offsets) {
      if (each.offset >= Offset{0}) report.partitions[{name, each.index}].committed = each.offset;
    }
  }
  // This is taken after the commits, because otherwise a group that keeps up would seem to be ahead
  // of the log.
  add_high_watermarks(context.snapshot(), report);
  return report;
}

GroupListing list_groups(Context& context, const Snapshot& cluster, const BrokerList& brokers,
                         Duration timeout) {
  GroupListing listing;
  const auto topic = cluster.topics.find(kOffsetsTopic);
  if (topic == cluster.topics.end()) return listing;
  std::set<BrokerId> answered;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (!contains(brokers, broker.id) || !may_answer(cluster, broker)) continue;
    try {
      const auto answer = call(context, broker, wire::ListGroupsRequest{}, {timeout});
      for (const auto& group : answer.groups) listing.entries.push_back({group, broker.id});
      if (answer.error == Error::kNone) answered.insert(broker.id);
    } catch (const NoAnswer& silence) {
      listing.gaps.emplace_back(silence.what());
    }
  }
  const auto unheard = std::ranges::count_if(topic->second.partitions, [&](const auto& each) {
    const bool is_wanted = each.leader() == kNoBroker || contains(brokers, each.leader());
    return is_wanted && !answered.contains(each.leader());
  });
  if (unheard > 0) {
    listing.gaps.push_back(
        fmt::format("Groups may be missing: no leader answers for {} of {}. Look at `ctl status`.",
                    counted(unheard, "partition"), kOffsetsTopic));
  }
  std::ranges::stable_sort(listing.entries, {}, [](const auto& each) { return each.group.id; });
  return listing;
}

}  // namespace brokerlab::lab
