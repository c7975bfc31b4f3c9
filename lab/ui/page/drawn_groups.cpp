#include "lab/ui/page/drawn_groups.h"

#include "brokerd/base/text.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/protocol/group_report.h"
#include "lab/cluster/selectors.h"
#include "lab/explain/audit/outside_report.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kGroupsDrawnMax = 8;

Json drawn_group(const Snapshot& cluster, const BrokerStatus& coordinator, const GroupView& group) {
  GroupReport report;
  for (const GroupPartitionView& each : group.partitions) {
    GroupProgress& progress = report.partitions[each.partition];
    if (each.committed >= Offset{0}) progress.committed = each.committed;
    if (each.member >= 0) progress.member_id = std::to_string(each.member);
  }
  add_high_watermarks(cluster, report);
  std::vector<Json> partitions;
  for (const auto& [id, progress] : report.partitions) {
    if (partitions.size() == kGroupPartitionsViewedMax) break;
    partitions.push_back(
        Json::object({{"name", to_string(id)},
                      {"member", progress.member_id ? Json::verbatim(*progress.member_id) : Json()},
                      {"committed", progress.committed},
                      {"lag", progress.records_left()}}));
  }
  std::vector<std::string> members;
  members.reserve(group.clients.size());
  for (const std::string& client : group.clients) members.push_back(shown_client(client));
  return Json::object({{"name", printable(group.name)},
                       {"coordinator", coordinator.id},
                       {"state", coordinator.view ? Json(group.state) : Json()},
                       {"generation", group.generation},
                       {"members", members},
                       {"partitions", partitions},
                       {"whole", group.is_whole && partitions.size() == report.partitions.size()},
                       {"lag", group.is_whole ? report.total_lag() : std::nullopt}});
}

}  // namespace

Json drawn_groups(const Snapshot& cluster) {
  std::map<std::pair<bool, std::string>, Json> by_name;  // Those with members come first.
  for (const BrokerStatus& broker : cluster.brokers) {
    const std::optional<BrokerView>& view = broker.view ? broker.view : broker.last_view;
    if (!view || !view->groups) continue;
    for (const GroupView& group : *view->groups) {
      const PartitionStatus* const home = home_of_group(cluster, group.name);
      if (home == nullptr || home->leader() != broker.id) continue;
      by_name[{group.clients.empty(), group.name}] = drawn_group(cluster, broker, group);
    }
  }
  std::vector<Json> drawn;
  for (const auto& [name, group] : by_name) {
    if (drawn.size() < kGroupsDrawnMax) drawn.push_back(group);
  }
  return drawn;
}

}  // namespace brokerlab::lab
