// status: the picture that a class stares at. It fits 80x24, and says in capitals what is wrong.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/base/text.h"
#include "lab/admin/under_way.h"
#include "lab/brokers/faults.h"
#include "lab/brokers/launcher.h"
#include "lab/clients/workload/load_report.h"
#include "lab/cluster/context.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/timeline.h"
#include "lab/cluster/trouble.h"
#include "lab/command/table.h"
#include "lab/commands/commands.h"
#include "lab/commands/status_panel.h"
#include "lab/groups/offsets_topic.h"

namespace brokerlab::lab {
namespace {

// Without --all, partitions get the lines that are left. Those in trouble are kept.
constexpr std::ptrdiff_t kScreenLines = 23;
constexpr std::ptrdiff_t kPartitionRowsMin = 3;
constexpr int kSessionBarWidth = 12;
constexpr int kPanelBarWidth = 8;

using Partitions = std::vector<const PartitionStatus*>;

// The settings that make a broker differ from Kafka, with the brokers that have each.
std::map<std::string, BrokerList> lab_settings_of(const Snapshot& cluster) {
  std::map<std::string, BrokerList> found;
  for (const BrokerStatus& broker : cluster.brokers) {
    for (const auto& [key, value] : broker.settings) {
      if (!key.starts_with("lab.") || lower_case(value) == "false") continue;
      found[fmt::format("{}={}", key, value)].push_back(broker.id);
    }
  }
  return found;
}

class StatusPage {
 public:
  StatusPage(Context& context, const Snapshot& cluster)
      : context_(context), console_(context.console), cluster_(cluster) {}

  [[nodiscard]] std::string text(Partitions partitions, bool all, bool every_topic,
                                 const std::vector<std::string>& warnings) const {
    std::vector<std::string> blocks = {headline(), brokers_table()};
    std::vector<std::string> lines = remarks();
    if (every_topic && !all) fold_idle_offsets(partitions, lines);
    if (cluster_.frozen) {
      lines.insert(lines.begin(), remark(Style::kWarning, "FROZEN",
                                         "The clock stands still until `ctl step` or `ctl thaw`."));
    }
    for (const std::string& warning : warnings) {
      lines.push_back(remark(Style::kBad, "LAB", warning));
    }
    if (!lines.empty()) blocks.push_back(join(lines, "\n"));
    if (!partitions.empty()) {
      // The table also takes a blank line, a heading and a last line.
      const auto used = std::ssize(split(join(blocks, "\n\n"), '\n')) + 3;
      const std::size_t rows = std::max(kScreenLines - used, kPartitionRowsMin);
      blocks.insert(blocks.begin() + 2,
                    partitions_table(partitions, all ? partitions.size() : rows));
    }
    return join(blocks, "\n\n");
  }

  [[nodiscard]] StatusPanel panel(const Partitions& partitions, std::size_t remarks_width,
                                  std::size_t partitions_max) {
    remarks_width_ = remarks_width;
    std::vector<Row> rows = {heading({"BROKER", "SESSION LEFT"})};
    for (const BrokerStatus& broker : cluster_.brokers) {
      rows.push_back({fmt::format("{} {}", paint(Style::kStrong, std::to_string(raw(broker.id))),
                                  process_cell(broker)),
                      session_cell(broker, kPanelBarWidth)});
    }
    return {fmt::format("{}\n{} {}", format_table(rows), paint(Style::kFaint, "CONTROLLER"),
                        officer(cluster_.controller)),
            partitions.empty() ? "" : narrow_partitions_table(partitions, partitions_max),
            join(remarks(), "\n")};
  }

 private:
  [[nodiscard]] std::string paint(Style style, std::string_view text) const {
    return console_.styled(style, text);
  }

  [[nodiscard]] Row heading(Row titles) const {
    for (std::string& title : titles) title = paint(Style::kFaint, title);
    return titles;
  }

  [[nodiscard]] std::string remark(Style style, std::string_view label,
                                   std::string_view text) const {
    return wrap(fmt::format("{} {}", paint(style, fmt::format("{}:", label)), text), 2,
                remarks_width_);
  }

  // "2", or "2 DOWN" if the broker that the registry still names cannot do the job.
  [[nodiscard]] std::string officer(BrokerId id) const {
    const BrokerStatus* const broker = cluster_.find(id);
    if (id == kNoBroker) return paint(Style::kBad, "NONE");
    if (broker == nullptr || !broker->process) {
      return paint(Style::kBad, fmt::format("{} DOWN", id));
    }
    if (broker->state == ProcessState::kPaused) {
      return paint(Style::kWarning, fmt::format("{} PAUSED", id));
    }
    return paint(Style::kStrong, std::to_string(raw(id)));
  }

  [[nodiscard]] std::string headline() const {
    return fmt::format("Controller: {} (epoch {})    Timing: {} (session {}, lag {})",
                       officer(cluster_.controller), cluster_.controller_epoch,
                       context_.settings().timing, format_duration(context_.units().session),
                       format_duration(context_.units().lag));
  }

  [[nodiscard]] std::string process_cell(const BrokerStatus& broker) const {
    if (!broker.process) return paint(Style::kBad, "DOWN");
    if (broker.state == ProcessState::kPaused) return paint(Style::kWarning, "PAUSED");
    const BrokerState state = broker.view ? broker.view->state : BrokerState::kStarting;
    if (state == BrokerState::kRunning) return paint(Style::kGood, "running");
    return paint(Style::kWarning, state < BrokerState::kRunning ? "starting" : "stopping");
  }

  [[nodiscard]] std::string session_cell(const BrokerStatus& broker,
                                         int bar_width = kSessionBarWidth) const {
    if (!broker.session || broker.session->timeout == Duration::zero()) {
      return paint(Style::kBad, "NO SESSION");
    }
    const auto& [id, owner, timeout, left] = *broker.session;
    const auto filled = std::clamp<std::int64_t>(
        (left * bar_width + timeout - Duration(1)) / timeout, 0, bar_width);
    const bool ending = !cluster_.beats(broker) && !cluster_.faults.outage;
    return paint(ending ? Style::kWarning : Style::kGood,
                 fmt::format("[{:<{}}] {:.1f} s{}", std::string(filled, '#'), bar_width,
                             in_seconds(left), ending ? " ENDING" : ""));
  }

  [[nodiscard]] std::string brokers_table() const {
    const bool racks =
        std::ranges::any_of(cluster_.brokers, [](auto& each) { return !!each.rack; });
    std::vector<Row> rows = {heading({"BROKER", "PROCESS", "SESSION LEFT", "ADDRESS"})};
    if (racks) rows[0].push_back(paint(Style::kFaint, "RACK"));
    for (const BrokerStatus& broker : cluster_.brokers) {
      rows.push_back({paint(Style::kStrong, std::to_string(raw(broker.id))), process_cell(broker),
                      session_cell(broker), printable(to_string(broker.endpoint)),
                      printable(broker.rack.value_or(""))});
    }
    return format_table(rows);
  }

  // The worst thing about it, or "".
  [[nodiscard]] std::string trouble(const PartitionStatus& partition) const {
    const auto [name, grave] = trouble_of(cluster_, partition);
    return paint(grave ? Style::kBad : Style::kWarning, name);
  }

  [[nodiscard]] Row partition_row(const PartitionStatus& partition) const {
    std::vector<std::string> log_ends;
    std::string high_watermark = "-";
    for (const BrokerId id : partition.assignment.replicas) {
      const BrokerStatus* const broker = cluster_.find(id);
      const ReplicaView* const replica = broker ? broker->replica(partition.partition) : nullptr;
      log_ends.push_back(replica ? std::to_string(raw(replica->log_end)) : "-");
      if (replica && id == partition.leader()) {
        high_watermark = std::to_string(raw(replica->high_watermark));
      }
    }
    const LeaderAndIsr state = partition.state.value_or(LeaderAndIsr{});
    return {
        printable(to_string(partition.partition)),
        officer(state.leader),
        to_string(partition.assignment.replicas),
        paint(partition.under_replicated() ? Style::kWarning : Style::kGood, to_string(state.isr)),
        high_watermark,
        join(log_ends, ","),
        trouble(partition)};
  }

  [[nodiscard]] Partitions most_troubled(Partitions partitions, std::size_t rows_max) const {
    if (partitions.size() > rows_max) {
      std::ranges::stable_partition(partitions,
                                    [&](auto* each) { return !trouble(*each).empty(); });
      std::ranges::stable_partition(
          partitions, [](auto* each) { return !each->partition.topic.starts_with("__"); });
      partitions.resize(rows_max);
    }
    return partitions;
  }

  // Each row is folded in two.
  [[nodiscard]] std::string narrow_partitions_table(const Partitions& all,
                                                    std::size_t count_max) const {
    std::vector<Row> rows = {heading({"PARTITION", "LEADER", "REPLICAS", "ISR"})};
    std::vector<std::string> folds = {""};
    for (const PartitionStatus* const partition : most_troubled(all, count_max)) {
      const Row row = partition_row(*partition);
      rows.emplace_back(row.begin(), row.begin() + 4);
      folds.push_back(fmt::format("\n  HW {}, ends {} {}", row[4], row[5], row[6]));
    }
    const std::string table = format_table(rows);
    std::vector<std::string> lines;
    for (const std::string_view line : split(table, '\n'))
      lines.push_back(std::string(line) + folds[lines.size()]);
    if (all.size() > count_max)
      lines.push_back(fmt::format("... and {} more", all.size() - count_max));
    return join(lines, "\n");
  }

  [[nodiscard]] std::string partitions_table(const Partitions& all, std::size_t rows_max) const {
    const std::size_t total = all.size();
    const Partitions partitions = most_troubled(all, rows_max);
    std::vector<Row> rows = {heading({"PARTITION", "LEADER", "REPLICAS", "ISR", "HW", "LOG ENDS"})};
    for (const PartitionStatus* const partition : partitions) {
      rows.push_back(partition_row(*partition));
    }
    if (partitions.size() == total) return format_table(rows);
    return fmt::format("{}\n... and {} more: ctl status --all", format_table(rows),
                       total - partitions.size());
  }

  // One remark stands for the partitions of __consumer_offsets that are not in use.
  void fold_idle_offsets(Partitions& partitions, std::vector<std::string>& lines) const {
    std::map<std::string, int> troubles;
    const std::size_t idle = std::erase_if(partitions, [&](const PartitionStatus* each) {
      if (!is_idle_offsets_partition(cluster_, each->partition)) return false;
      ++troubles[trouble(*each)];
      return true;
    });
    if (idle == 0) return;
    std::string text =
        fmt::format("{} of __consumer_offsets", counted(std::int64_t(idle), "partition"));
    for (const auto& [what, count] : troubles) {
      if (!what.empty()) text += fmt::format(", {} {}", count, what);
    }
    lines.push_back(remark(Style::kFaint, "NOT SHOWN", text + "."));
  }

  // One line for each pair of rivals, however many partitions they fight over.
  void add_split_brains(std::vector<std::string>& lines) const {
    std::map<std::pair<BrokerId, BrokerId>, std::vector<TopicPartition>> disputes;
    for (const auto& [name, topic] : cluster_.topics) {
      for (const PartitionStatus& partition : topic.partitions) {
        for (const BrokerId id :
             without(cluster_.claimants(partition.partition), partition.leader())) {
          disputes[{id, partition.leader()}].push_back(partition.partition);
        }
      }
    }
    for (const auto& [rivals, partitions] : disputes) {
      const auto more = std::ssize(partitions) - 1;
      lines.push_back(remark(
          Style::kBad, "ZOMBIE",
          fmt::format("Broker {} believes that it leads {}{}. The registry says {}.", rivals.first,
                      printable(to_string(partitions[0])),
                      more > 0 ? fmt::format(" and {} more", more) : "",
                      rivals.second == kNoBroker ? "nobody does" : name_brokers({rivals.second}))));
    }
  }

  void add_broker_remarks(const BrokerStatus& broker, std::vector<std::string>& lines) const {
    const std::vector<std::string> faults = describe_faults(cluster_.faults, broker.id);
    if (!faults.empty()) {
      lines.push_back(remark(Style::kWarning, "FAULT",
                             fmt::format("Broker {}: {}.", broker.id, join(faults, "; "))));
    }
    if (broker.view && broker.view->is_controller && broker.id != cluster_.controller) {
      lines.push_back(remark(Style::kBad, "ZOMBIE",
                             fmt::format("Broker {} believes that it is the controller (epoch {}).",
                                         broker.id, broker.view->controller_epoch)));
    }
    if (const auto fatal = broker.process ? std::nullopt : fatal_message(context_, broker.id)) {
      lines.push_back(remark(Style::kBad, "HALTED", *fatal));
    }
  }

  void add_work_under_way(std::vector<std::string>& lines) const {
    if (const Partitions moving = moving_partitions(cluster_); !moving.empty()) {
      const auto more = std::ssize(moving) - 1;
      lines.push_back(
          remark(Style::kWarning, "MOVING",
                 show_move(cluster_, *moving[0]).text +
                     (more > 0 ? fmt::format(" And {} more: ctl reassign", more) : "")));
    }
    for (const std::string& topic : topics_being_deleted(context_)) {
      lines.push_back(
          remark(Style::kWarning, "DELETING", describe_deletion(context_, cluster_, topic)));
    }
  }

  [[nodiscard]] std::vector<std::string> remarks() const {
    std::vector<std::string> lines;
    if (const double speed = cluster_.speed; speed != 1) {
      lines.push_back(remark(Style::kWarning, speed < 1 ? "SLOWED" : "SPED UP",
                             fmt::format("The clock runs at speed {:g}.", speed)));
    }
    if (cluster_.faults.outage) {
      lines.push_back(remark(Style::kBad, "OUTAGE", "Nobody can reach the registry."));
    }
    for (const BrokerStatus& broker : cluster_.brokers) add_broker_remarks(broker, lines);
    add_split_brains(lines);
    add_work_under_way(lines);
    for (const auto& [setting, brokers] : lab_settings_of(cluster_)) {
      const bool everywhere = brokers.size() == cluster_.brokers.size();
      lines.push_back(
          remark(Style::kWarning, "NOT KAFKA 3.9",
                 printable(setting) + (everywhere ? "" : " on " + name_brokers(brokers))));
    }
    for (const LoadReport& load : running_loads(context_)) {
      lines.push_back(remark(Style::kFaint, "LOAD", show_load(load).text));
    }
    if (std::ranges::none_of(cluster_.brokers, [](auto& each) { return !!each.process; })) {
      lines.emplace_back("No broker is running. `ctl up` brings them all back.");
    }
    return lines;
  }

  Context& context_;
  const Console& console_;
  const Snapshot& cluster_;
  std::size_t remarks_width_ = kLineWidth;
};

Json broker_json(const Snapshot& cluster, const BrokerStatus& broker) {
  return Json::object(
      {{"id", broker.id},
       {"pid", broker.process ? Json(broker.process->pid) : Json()},
       {"address", to_string(broker.endpoint)},
       {"log_dir", broker.log_dir},
       {"rack", broker.rack},
       {"process", name_of(broker.state)},
       {"registered", broker.registered},
       {"session_left_ms", broker.session ? Json(broker.session->left / Milliseconds(1)) : Json()},
       {"believes_controller", broker.view && broker.view->is_controller},
       {"faults", describe_faults(cluster.faults, broker.id)}});
}

Json partition_json(const Snapshot& cluster, const PartitionStatus& partition) {
  std::vector<Json> views;
  for (const BrokerStatus& broker : cluster.brokers) {
    const ReplicaView* const replica = broker.replica(partition.partition);
    if (replica == nullptr) continue;
    views.push_back(Json::object({{"broker", broker.id},
                                  {"role", name_of(replica->role)},
                                  {"leader_epoch", replica->leader_epoch},
                                  {"log_end", replica->log_end},
                                  {"high_watermark", replica->high_watermark}}));
  }
  const LeaderAndIsr state = partition.state.value_or(LeaderAndIsr{.leader_epoch = kNoLeaderEpoch});
  const BrokerStatus* const leader = cluster.find(state.leader);
  return Json::object({{"topic", partition.partition.topic},
                       {"partition", partition.partition.index},
                       {"leader", id_or_null(state.leader)},
                       {"leader_down", state.leader != kNoBroker && !(leader && leader->process)},
                       {"leader_epoch", state.leader_epoch},
                       {"replicas", partition.assignment.replicas},
                       {"adding", partition.assignment.adding},
                       {"removing", partition.assignment.removing},
                       {"isr", state.isr},
                       {"views", views}});
}

Json status_json(Context& context, const Snapshot& cluster, const Partitions& partitions,
                 const std::vector<std::string>& warnings) {
  std::vector<Json> brokers;
  brokers.reserve(cluster.brokers.size());
  for (const BrokerStatus& broker : cluster.brokers) {
    brokers.push_back(broker_json(cluster, broker));
  }
  std::vector<Json> items;
  for (const PartitionStatus* const each : partitions) {
    items.push_back(partition_json(cluster, *each));
  }
  std::vector<Json> loads;
  for (const LoadReport& load : running_loads(context)) loads.push_back(show_load(load).json);
  Json::Fields settings;
  for (const auto& [setting, ids] : lab_settings_of(cluster)) settings.emplace_back(setting, ids);
  const Json controller =
      Json::object({{"id", cluster.controller}, {"epoch", cluster.controller_epoch}});
  return Json::object({{"controller", cluster.controller == kNoBroker ? Json() : controller},
                       {"brokers", brokers},
                       {"partitions", items},
                       {"lab", context.folder},
                       {"timing", context.settings().timing},
                       {"time_ms", cluster.now.time_since_epoch() / Milliseconds(1)},
                       {"frozen", cluster.frozen},
                       {"speed", cluster.speed},
                       {"outage", cluster.faults.outage},
                       {"lab_settings", Json::object(settings)},
                       {"loads", loads},
                       {"deleting", topics_being_deleted(context)},
                       {"warnings", warnings}});
}

Output run_status(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const TopicStatus* const only =
      arguments.has("TOPIC") ? &cluster.topic(arguments.text("TOPIC")) : nullptr;
  Partitions partitions;
  for (const auto& [name, topic] : cluster.topics) {
    if (only != nullptr && only != &topic) continue;
    for (const PartitionStatus& partition : topic.partitions) partitions.push_back(&partition);
  }
  const auto warnings = starvation_warnings(recent_events(context), cluster);
  return {StatusPage(context, cluster)
              .text(partitions, arguments.has("--all"), only == nullptr, warnings),
          status_json(context, cluster, partitions, warnings)};
}

}  // namespace

StatusPanel status_panel(Context& context, std::size_t remarks_width, std::size_t partitions_max) {
  const Snapshot cluster = context.snapshot();
  Partitions partitions;
  for (const auto& [name, topic] : cluster.topics) {
    if (name.starts_with("__")) continue;
    for (const PartitionStatus& partition : topic.partitions) partitions.push_back(&partition);
  }
  return StatusPage(context, cluster).panel(partitions, remarks_width, partitions_max);
}

std::vector<Command> status_commands() {
  return {{.words = "status",
           .summary = "Show brokers, sessions, leaders, ISRs and faults",
           .example = "status",
           .use = Command::Use::kLooks,
           .parameters = {{"TOPIC", text_type("TOPIC"), "Only this topic's partitions"},
                          {"--all", flag_type(), "Every partition, even if that fills the screen"}},
           .run = run_status}};
}

}  // namespace brokerlab::lab
