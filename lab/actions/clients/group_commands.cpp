// `group list` and `group describe`: what the coordinators say, as kafka-consumer-groups asks them.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/membership.h"
#include "lab/actions/commands.h"
#include "lab/cluster/protocol/group_report.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kCoordinatorRetryRest{20};

GroupListing ask_every_coordinator(Context& context, Duration timeout) {
  const Snapshot cluster = context.snapshot();
  return list_groups(context, cluster, match_brokers(cluster, "all"), timeout);
}

Output run_group_list(Context& context, const Arguments& arguments) {
  const GroupListing listing = ask_every_coordinator(context, timeout_of(context, arguments));
  for (const std::string& gap : listing.gaps) context.console.note(gap);
  std::vector<Row> rows{{"GROUP", "STATE", "COORDINATOR"}};
  std::vector<Json> groups;
  for (const auto& [group, coordinator] : listing.entries) {
    rows.push_back({printable(group.id), printable(group.state), std::to_string(raw(coordinator))});
    groups.push_back(
        Json::object({{"group", group.id}, {"state", group.state}, {"coordinator", coordinator}}));
  }
  if (groups.empty() && listing.gaps.empty()) {
    context.console.note("There are no groups. Try `ctl consume TOPIC --group g`.");
  }
  return {groups.empty() ? "" : format_table(rows), Json::array(groups)};
}

// It retries until a failover is over, as a client would.
GroupReport await_report(Context& context, const std::string& group, Duration timeout) {
  std::optional<GroupReport> report;
  std::optional<Refused> obstacle;
  const auto attempt = [&] {
    try {
      report = ask_coordinator(context, context.snapshot(), group, timeout / 3);
    } catch (const Refused& refusal) {
      obstacle = refusal;
    }
    return report.has_value();
  };
  const Wait wait{"the coordinator of " + in_quotes(group), timeout, false, kCoordinatorRetryRest};
  if (!context.wait_until(wait, attempt)) throw Refused(*obstacle);
  return *report;
}

[[noreturn]] void throw_no_such_group(Context& context, const std::string& group,
                                      Duration timeout) {
  std::vector<std::string> names;
  for (const auto& entry : ask_every_coordinator(context, timeout).entries) {
    names.push_back(entry.group.id);
  }
  const std::string error = to_string(Error::kGroupIdNotFound);
  throw Refused(fmt::format("There is no group {} ({}).{} `ctl group list` shows them all.",
                            in_quotes(group), error, did_you_mean(group, names)),
                {error});
}

template <class Number>
std::string number_or_dash(const std::optional<Number>& number) {
  return number ? std::to_string(static_cast<std::int64_t>(*number)) : "-";
}

Output show_members(const GroupReport& report) {
  std::map<std::string, std::vector<std::string>> shares;
  for (const auto& [id, progress] : report.partitions) {
    if (progress.member_id) shares[*progress.member_id].push_back(to_string(id));
  }
  std::vector<Row> rows{{"MEMBER", "CLIENT", "STATIC ID", "PARTITIONS"}};
  std::vector<Json> members;
  for (const auto& member : report.group.members) {
    rows.push_back({short_member_id(member.id), printable(member.client_id),
                    printable(member.instance_id.value_or("-")),
                    std::to_string(shares[member.id].size())});
    members.push_back(Json::object({{"member_id", member.id},
                                    {"instance_id", member.instance_id},
                                    {"client_id", member.client_id},
                                    {"host", member.client_host},
                                    {"partitions", shares[member.id]}}));
  }
  return {members.empty() ? "" : format_table(rows), Json::array(members)};
}

Output show_progress(const GroupReport& report) {
  std::vector<Row> rows{{"PARTITION", "COMMITTED", "HW", "LAG", "MEMBER"}};
  std::vector<Json> partitions;
  for (const auto& [id, progress] : report.partitions) {
    rows.push_back({printable(to_string(id)), number_or_dash(progress.committed),
                    number_or_dash(progress.high_watermark), number_or_dash(progress.lag()),
                    progress.member_id ? short_member_id(*progress.member_id) : "-"});
    partitions.push_back(Json::object({{"topic", id.topic},
                                       {"partition", id.index},
                                       {"committed", progress.committed},
                                       {"high_watermark", progress.high_watermark},
                                       {"lag", progress.lag()},
                                       {"member_id", progress.member_id}}));
  }
  return {partitions.empty() ? "" : format_table(rows), Json::array(partitions)};
}

Output run_group_describe(Context& context, const Arguments& arguments) {
  const std::string& name = arguments.text("GROUP");
  const Duration timeout = timeout_of(context, arguments);
  const GroupReport report = await_report(context, name, timeout);
  if (!report.exists()) throw_no_such_group(context, name, timeout);
  const auto& group = report.group;
  const Output members = show_members(report);
  const Output progress = show_progress(report);
  std::vector<std::string> blocks{
      fmt::format("Group {} is {}, with {}{}.\nBroker {} coordinates it, as the leader of {}.",
                  in_quotes(name), printable(group.state),
                  counted(std::ssize(group.members), "member"),
                  group.protocol.empty() ? "" : ", assigned by " + in_quotes(group.protocol),
                  report.coordinator, to_string(report.home)),
      members.text, progress.text};
  std::erase(blocks, "");
  return {join(blocks, "\n\n"),
          Json::object({{"group", name},
                        {"state", group.state},
                        {"protocol", group.protocol.empty() ? Json() : Json(group.protocol)},
                        {"coordinator", report.coordinator},
                        {"offsets_partition", report.home.index},
                        {"members", members.json},
                        {"partitions", progress.json}})};
}

}  // namespace

std::vector<Command> consumer_group_commands() {
  const Parameter timeout = timeout_parameter("How long to wait for a coordinator");
  return {{.words = "group list",
           .summary = "List the consumer groups",
           .example = "group list",
           .use = Command::Use::kLooks,
           .traits = kOnlyPrints,
           .on_kafka = {write_group_list},
           .parameters = {timeout},
           .run = run_group_list},
          {.words = "group describe",
           .summary = "Show a group's coordinator, members and lag",
           .example = "group describe billing",
           .use = Command::Use::kLooks,
           .traits = kOnlyPrints,
           .on_kafka = {write_group_describe},
           .parameters = {{"GROUP", text_type("GROUP"), "The group", Count::kOne}, timeout},
           .run = run_group_describe}};
}

}  // namespace brokerlab::lab
