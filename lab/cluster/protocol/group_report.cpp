#include "lab/cluster/protocol/group_report.h"

#include <fmt/core.h>

#include "brokerd/coordinator/group_rules.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/consumer_protocol.h"
#include "brokerd/wire/group_offsets.h"

namespace brokerlab::lab {
namespace {

void add_assignments(GroupReport& report) {
  if (report.group.protocol_type != wire::kConsumerProtocolType) return;
  for (const auto& member : report.group.members) {
    const auto share =
        wire::decode<wire::ConsumerAssignment>(wire::Reader(member.assignment, 0, false));
    if (!share) continue;
    for (const TopicPartition& id : wire::partitions_in(share->topics)) {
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

GroupReport ask_coordinator(Context& context, const Snapshot& cluster, const std::string& group,
                            Duration timeout) {
  const auto topic = cluster.topics.find(kOffsetsTopic);
  if (topic == cluster.topics.end()) return {};
  const auto& homes = topic->second.partitions;
  const PartitionStatus& home =
      homes[offsets_partition_for(group, static_cast<std::int32_t>(homes.size()))];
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
  const Snapshot later = context.snapshot();
  add_untouched_partitions(later, report);
  for (auto& [id, progress] : report.partitions) {
    const ReplicaView* const leader = view_at_leader(later, id);
    if (leader == nullptr) continue;
    progress.high_watermark = leader->high_watermark;
    progress.log_start = leader->log_start;
  }
  return report;
}

}  // namespace brokerlab::lab
