// ListGroups, DescribeGroups and DeleteGroups.
#include "brokerd/wire/group_admin.h"

#include "brokerd/api/dispatch.h"
#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_coordinator.h"
#include "brokerd/coordinator/group_rules.h"

namespace brokerlab::api {
namespace {

constexpr const char* kClassicGroupType = "classic";
// With no authorizer, anyone may do all that can be done to a group: read, delete and describe.
constexpr std::int32_t kAllGroupOperations = 1 << 3 | 1 << 6 | 1 << 8;
constexpr std::int32_t kGroupSettingsOperations = 1 << 10 | 1 << 11;  // Kafka 4 adds these.

class NameFilter {
 public:
  explicit NameFilter(const std::vector<std::string>& names) {
    for (const std::string& name : names) names_.insert(lower_case(trim(name)));
  }
  [[nodiscard]] bool passes(const std::string& name) const {
    return names_.empty() || names_.contains(lower_case(name));
  }

 private:
  std::set<std::string> names_;
};

void handle_list_groups(Services services, Call<wire::ListGroupsRequest>::Pointer call) {
  const NameFilter states(call->request.states);
  if (!NameFilter(call->request.types).passes(kClassicGroupType)) return call->reply();
  for (const auto& [index, partition] : services.groups.partitions()) {
    if (partition.is_loading()) call->response.error = Error::kCoordinatorLoadInProgress;
    for (const auto& [id, group] : partition.groups()) {
      const std::string state = to_string(group.metadata().state);
      if (!states.passes(state)) continue;
      call->response.groups.push_back(
          {id, group.metadata().protocol_type, state, kClassicGroupType});
    }
  }
  if (services.broker.is_kraft() && call->response.error != Error::kNone)
    call->response.groups.clear();
  call->reply();
}

void handle_describe_groups(Services services, Call<wire::DescribeGroupsRequest>::Pointer call) {
  std::set<std::string_view> seen;
  for (const std::string& id : call->request.groups) {
    if (!seen.insert(id).second) continue;
    const auto found = services.groups.find(id);
    auto& described = call->response.groups.emplace_back(found.error, id);
    if (found.error != Error::kNone) continue;
    described.state = "Dead";
    if (found.group != nullptr) described = describe_group(found.group->metadata());
    if (found.group == nullptr && call->version() >= 6) {
      described.error = Error::kGroupIdNotFound;
      described.error_message = "There is no group '" + printable(id) + "'.";
    } else if (call->request.include_authorized_operations) {
      described.authorized_operations =
          kAllGroupOperations | (services.broker.is_kraft() ? kGroupSettingsOperations : 0);
    }
  }
  call->reply();
}

Error delete_group(Services services, const std::string& id) {
  const auto [error, home, group] = services.groups.find(id);
  if (error != Error::kNone) return error;
  if (group == nullptr) return Error::kGroupIdNotFound;
  if (group->metadata().state != GroupState::kEmpty) return Error::kNonEmptyGroup;
  home->delete_group(*group);
  return Error::kNone;
}

void handle_delete_groups(Services services, Call<wire::DeleteGroupsRequest>::Pointer call) {
  std::set<std::string_view> seen;
  for (const std::string& id : call->request.groups) {
    if (seen.insert(id).second) call->response.groups.push_back({id, delete_group(services, id)});
  }
  call->reply();
}

}  // namespace

Routes group_admin_routes(ClusterMode mode) {
  const Route describe = route(handle_describe_groups);
  return {route(handle_list_groups), mode == ClusterMode::kKraft ? describe.up_to(6) : describe,
          route(handle_delete_groups)};
}

}  // namespace brokerlab::api
