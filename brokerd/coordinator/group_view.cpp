#include "brokerd/coordinator/group_view.h"

#include <algorithm>

#include "brokerd/coordinator/group_rules.h"
#include "brokerd/seam/trace_entry.h"

namespace brokerlab {
namespace {

// These two bound the work for one view, whatever the clients have sent.
constexpr std::size_t kGroupsSearchedMax = 256;
constexpr std::size_t kAssignmentViewedBytesMax = 4096;

GroupView view_of_group(const Group& group) {
  const GroupMetadata& metadata = group.metadata();
  GroupView view{metadata.id, to_string(metadata.state), metadata.generation};
  std::map<TopicPartition, GroupPartitionView> rows;
  const auto has_room_for = [&](const TopicPartition& id) {
    const bool has_room = rows.size() < kGroupPartitionsViewedMax || rows.contains(id);
    view.is_whole = view.is_whole && has_room;
    return has_room;
  };
  for (const auto& [id, offset] : group.offsets.committed()) {
    if (!has_room_for(id)) break;
    rows[id] = {.partition = id, .committed = offset.offset};
  }
  for (const auto& [member_id, member] : metadata.members) {
    if (view.clients.size() == kMembersViewedMax ||
        member.assignment.size() > kAssignmentViewedBytesMax) {
      view.is_whole = false;
      break;
    }
    for (const TopicPartition& id :
         assigned_partitions(metadata.protocol_type, member.assignment)) {
      if (!has_room_for(id)) continue;
      rows[id].partition = id;
      rows[id].member = static_cast<std::int32_t>(view.clients.size());
    }
    view.clients.emplace_back(TraceEntry::Name(member.client_id).view());
  }
  for (auto& [id, row] : rows) view.partitions.push_back(std::move(row));
  return view;
}

}  // namespace

void add_groups_to_view(const GroupCoordinator& coordinator, BrokerView& view) {
  std::vector<const Group*> groups;
  for (const auto& [index, home] : coordinator.partitions()) {
    for (const auto& [id, group] : home.groups()) {
      if (groups.size() == kGroupsSearchedMax) break;
      groups.push_back(&group);
    }
  }
  if (groups.empty()) return;
  std::ranges::stable_partition(groups, [](auto* one) { return !one->metadata().members.empty(); });
  groups.resize(std::min(groups.size(), kGroupsViewedMax));
  view.groups.emplace();
  for (const Group* const group : groups) view.groups->push_back(view_of_group(*group));
}

}  // namespace brokerlab
