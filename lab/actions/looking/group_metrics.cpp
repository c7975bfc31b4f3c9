#include "lab/actions/looking/group_metrics.h"

#include <fmt/core.h>

#include <set>

#include "brokerd/base/text.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// A scrape must not take much longer than this, even with a slow coordinator.
constexpr std::chrono::seconds kGroupMetricsTimeout{2};

std::string prometheus_label(std::string_view value) {
  std::string quoted = "\"";
  for (const char each : printable(value)) {
    if (each == '"' || each == '\\') quoted += '\\';
    quoted += each;
  }
  return quoted + '"';
}

std::string count_or_unknown(const std::optional<std::int64_t>& count) {
  return count ? std::to_string(*count) : "unknown";
}

std::optional<std::int64_t> members_in(const std::optional<GroupReport>& report) {
  return report ? std::optional<std::int64_t>(std::ssize(report->group.members)) : std::nullopt;
}

std::optional<std::int64_t> lag_in(const std::optional<GroupReport>& report) {
  return report ? report->total_lag() : std::nullopt;
}

}  // namespace

GroupMetrics take_group_metrics(Context& context, const Snapshot& cluster,
                                const BrokerList& brokers) {
  GroupListing listing = list_groups(context, cluster, brokers, kGroupMetricsTimeout);
  GroupMetrics metrics{.gaps = std::move(listing.gaps)};
  std::set<BrokerId> silent;
  for (const auto& [group, coordinator] : listing.entries) {
    // A coordinator that has been replaced may still list the group, with old offsets.
    const PartitionStatus* const home = home_of_group(cluster, group.id);
    if (home == nullptr || home->leader() != coordinator) continue;
    if (metrics.groups.size() == kGroupsInMetricsMax) {
      metrics.gaps.push_back(
          fmt::format("Only the first {} groups are shown. For another: ctl group describe GROUP",
                      kGroupsInMetricsMax));
      break;
    }
    std::optional<GroupReport>& report = metrics.groups[group.id];
    if (silent.contains(coordinator)) continue;
    try {
      report = ask_coordinator(context, cluster, group.id, kGroupMetricsTimeout);
    } catch (const Refused&) {
      silent.insert(coordinator);
    }
  }
  return metrics;
}

std::string group_metrics_table(const GroupMetrics& metrics) {
  std::vector<Row> rows{{"GROUP", "MEMBERS", "LAG"}};
  for (const auto& [name, report] : metrics.groups) {
    rows.push_back(
        {printable(name), count_or_unknown(members_in(report)), count_or_unknown(lag_in(report))});
  }
  std::vector<std::string> lines;
  if (!metrics.groups.empty()) lines.push_back(format_table(rows));
  for (const std::string& gap : metrics.gaps) lines.push_back(wrap(gap));
  return join(lines, "\n");
}

std::string group_metrics_for_prometheus(const GroupMetrics& metrics) {
  std::vector<std::string> members, commits, lags;
  for (const auto& [name, report] : metrics.groups) {
    if (!report) continue;
    const std::string group = "consumergroup=" + prometheus_label(name);
    members.push_back(fmt::format("{{{}}} {}", group, report->group.members.size()));
    for (const auto& [id, progress] : report->partitions) {
      const std::string labels = fmt::format(R"({{{},topic={},partition="{}"}})", group,
                                             prometheus_label(id.topic), id.index);
      if (progress.committed) commits.push_back(fmt::format("{} {}", labels, *progress.committed));
      if (const auto lag = progress.records_left())
        lags.push_back(fmt::format("{} {}", labels, *lag));
    }
  }
  std::vector<std::string> lines;
  const auto add_gauge = [&](const std::string& name, std::string_view meaning,
                             const std::vector<std::string>& samples) {
    if (samples.empty()) return;
    lines.push_back(fmt::format("# HELP {0} {1}\n# TYPE {0} gauge", name, meaning));
    for (const std::string& sample : samples) lines.push_back(name + sample);
  };
  add_gauge("kafka_consumergroup_members", "The members of a group.", members);
  add_gauge("kafka_consumergroup_current_offset", "The offset that a group has committed.",
            commits);
  add_gauge("kafka_consumergroup_lag", "Records from a group's commit to the high watermark.",
            lags);
  return join(lines, "\n");
}

Json group_metrics_json(const GroupMetrics& metrics) {
  std::vector<Json> groups;
  groups.reserve(metrics.groups.size());
  for (const auto& [name, report] : metrics.groups) {
    groups.push_back(
        Json::object({{"group", name}, {"members", members_in(report)}, {"lag", lag_in(report)}}));
  }
  return Json::array(groups);
}

}  // namespace brokerlab::lab
