#include "lab/classroom/drill/group_drill.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "brokerd/base/text.h"
#include "brokerd/config/settings.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/group_member.h"
#include "lab/command/table.h"

namespace brokerlab::lab {

void GroupDrill::begin(const std::vector<int>& replicas) {
  create_coordinators_topic(kOffsetsTopic, "offsets.topic", replicas);
  const Settings settings(context.settings().broker_settings());
  if (settings.number("min.insync.replicas") > kConsumerMinIsrMax)
    play(fmt::format("config topic {} min.insync.replicas={}", kDrillTopic, kConsumerMinIsrMax));
  write(add_phase({.name = "before its start",
                   .advice = "A group with no commit begins where auto.offset.reset says. Set that "
                             "to earliest."}));
  start();
}

void GroupDrill::end() {
  program->signal(SIGTERM);
  (void)await("the program to end", 2 * session(), [] { return false; });
}

void GroupDrill::create_coordinators_topic(std::string_view name,
                                           const std::string& prefix_of_settings,
                                           const std::vector<int>& replicas) {
  const Settings settings(context.settings().broker_settings());
  std::vector<std::string> holders;
  for (const int replica : replicas) holders.insert(holders.begin(), std::to_string(replica));
  holders.resize(std::min<std::int64_t>(settings.number(prefix_of_settings + ".replication.factor"),
                                        kDrillReplicas));
  play(fmt::format(
      "topic create {} --assignment {} --config cleanup.policy=compact --config segment.bytes={}",
      name, join(holders, ":"), settings.number(prefix_of_settings + ".segment.bytes")));
}

void GroupDrill::write(const std::vector<DrillValue>& values, bool aborts) {
  std::string line = fmt::format("produce {} --timeout 20session {}", kDrillTopic,
                                 aborts ? "--transactional-id drill-lab --end abort"
                                        : fmt::format("--via {} --idempotence on", kDrillBrokers));
  for (const DrillValue& value : values) line += " " + value.text;
  play(line);
}

BrokerStatus GroupDrill::leader_of(const std::string& topic) const {
  const Snapshot cluster = context.snapshot();
  return cluster.broker(cluster.partition({topic, 0}).leader());
}

std::vector<GroupReport> GroupDrill::groups() {
  std::vector<GroupReport> reports;
  const auto listing =
      call(context, leader_of(kOffsetsTopic), wire::ListGroupsRequest{}, {session()});
  if (listing.error != Error::kNone) throw_refusal("ListGroups", listing.error, std::nullopt);
  reports.reserve(listing.groups.size());
  for (const auto& group : listing.groups) {
    reports.push_back(ask_coordinator(context, context.snapshot(), group.id, session()));
  }
  return reports;
}

void GroupDrill::remove_members() {
  const auto try_to_remove = [&] {
    bool are_all_empty = true;
    try {
      for (const GroupReport& report : groups()) {
        wire::LeaveGroupRequest request{.group = report.group.id};
        for (const auto& member : report.group.members) {
          request.members.push_back({member.id, member.instance_id});
        }
        if (request.members.empty()) continue;
        are_all_empty = false;
        (void)call(context, leader_of(kOffsetsTopic), request, {session()});
      }
    } catch (const Refused&) {
      return false;
    }
    return are_all_empty;
  };
  if (!context.wait_until({"the group to be empty", 20 * session(), false, Milliseconds(10)},
                          try_to_remove)) {
    throw std::runtime_error("The lab has failed, not the program. The group kept its old member.");
  }
}

}  // namespace brokerlab::lab
