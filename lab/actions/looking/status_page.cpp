#include "lab/actions/looking/status_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/actions/looking/status_panel.h"
#include "lab/actions/looking/status_remarks.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/trouble.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// Without --all, partitions get the lines that are left. Those with a problem are always shown.
constexpr std::ptrdiff_t kScreenLines = 23;
constexpr std::ptrdiff_t kPartitionRowsMin = 3;
constexpr int kSessionBarWidth = 12;
constexpr int kPanelBarWidth = 8;

using StatusList = std::vector<const PartitionStatus*>;

class StatusPage {
 public:
  StatusPage(Context& context, const Snapshot& cluster)
      : context_(context), console_(context.console), cluster_(cluster) {}

  [[nodiscard]] std::string text(const StatusChoice& choice,
                                 const std::vector<std::string>& warnings) const {
    StatusList partitions = choice.partitions;
    std::vector<std::string> blocks = {headline(), brokers_table()};
    std::vector<std::string> lines = remarks();
    if (choice.every_topic && !choice.all) {
      fold_idle(kOffsetsTopic, partitions, lines);
      fold_idle(kTransactionTopic, partitions, lines);
    }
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
                    partitions_table(partitions, choice.all ? partitions.size() : rows));
    }
    return join(blocks, "\n\n");
  }

  [[nodiscard]] StatusPanel panel(const StatusList& partitions, std::size_t remarks_width,
                                  std::size_t partitions_max) {
    remarks_width_ = remarks_width;
    std::vector<Row> rows = {heading({"BROKER", "SESSION LEFT"})};
    for (const BrokerStatus& broker : cluster_.brokers) {
      rows.push_back({fmt::format("{} {}", paint(Style::kStrong, std::to_string(raw(broker.id))),
                                  process_cell(broker)),
                      session_cell(broker, kPanelBarWidth)});
    }
    return {fmt::format("{}\n{} {}{}", format_table(rows), paint(Style::kFaint, "CONTROLLER"),
                        marked_if_down(cluster_.controller), other_voters()),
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

  // "2", or "2 DOWN" if the broker that the metadata still names cannot do the job.
  [[nodiscard]] std::string marked_if_down(BrokerId id) const {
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

  // " (102, 103 DOWN)" in KRaft mode.
  [[nodiscard]] std::string other_voters() const {
    std::vector<std::string> voters;
    for (const BrokerId id : without(cluster_.voters(), cluster_.controller))
      voters.push_back(marked_if_down(id));
    return voters.empty() ? "" : " (" + join(voters, ", ") + ")";
  }

  // In KRaft mode, a second line of the headline.
  [[nodiscard]] std::string quorum_line() const {
    if (!cluster_.is_kraft()) return "";
    std::vector<std::string> voters;
    for (const BrokerStatus& voter : cluster_.controllers) {
      const bool has_role = voter.state == ProcessState::kRunning && voter.quorum() != nullptr;
      voters.push_back(
          marked_if_down(voter.id) +
          (has_role ? fmt::format(" {}", quorum_role_name(voter, *voter.quorum())) : ""));
    }
    return "\n" + wrap("KRaft quorum: " + join(voters, ", "), 2);
  }

  [[nodiscard]] std::string headline() const {
    return fmt::format("Controller: {} (epoch {})    Timing: {} (session {}, lag {}){}",
                       marked_if_down(cluster_.controller), cluster_.controller_epoch,
                       context_.settings().timing, format_duration(context_.units().session),
                       format_duration(context_.units().lag), quorum_line());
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
    if (broker.fenced) return paint(Style::kBad, "FENCED");
    // Sessions are only in the active controller's memory.
    if (cluster_.is_kraft() && cluster_.controller == kNoBroker)
      return paint(Style::kWarning, "NO CONTROLLER");
    if (!broker.session || broker.session->timeout == Duration::zero()) {
      return paint(Style::kBad, "NO SESSION");
    }
    const auto& [id, owner, timeout, left] = *broker.session;
    const auto filled = std::clamp<std::int64_t>(
        (left * bar_width + timeout - Duration(1)) / timeout, 0, bar_width);
    const bool is_replaced = cluster_.is_kraft() && waits_for_old_session(broker);
    const bool ending =
        (!cluster_.beats(broker) || is_replaced) && !cluster_.sessions_stand_still();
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
                      session_cell(broker),
                      broker.endpoint.port == 0 ? "-" : printable(to_string(broker.endpoint)),
                      printable(broker.rack.value_or(""))});
    }
    return format_table(rows);
  }

  // The partition's worst problem, or "".
  [[nodiscard]] std::string trouble(const PartitionStatus& partition) const {
    const auto [name, grave] = trouble_of(cluster_, partition);
    return paint(grave ? Style::kBad : Style::kWarning, name);
  }

  [[nodiscard]] Row partition_row(const PartitionStatus& partition) const {
    std::vector<std::string> log_ends;
    std::string high_watermark = "-";
    for (const BrokerId id : partition.assignment.replicas) {
      const ReplicaView* const replica = cluster_.replica(id, partition.partition);
      log_ends.push_back(replica ? std::to_string(raw(replica->log_end)) : "-");
      if (replica && id == partition.leader()) {
        high_watermark = std::to_string(raw(replica->high_watermark));
      }
    }
    const LeaderAndIsr state = partition.state.value_or(LeaderAndIsr{});
    return {
        printable(to_string(partition.partition)),
        marked_if_down(state.leader),
        to_string(partition.assignment.replicas),
        paint(partition.under_replicated() ? Style::kWarning : Style::kGood, to_string(state.isr)),
        high_watermark,
        join(log_ends, ","),
        trouble(partition)};
  }

  [[nodiscard]] StatusList most_troubled(StatusList partitions, std::size_t rows_max) const {
    if (partitions.size() > rows_max) {
      std::ranges::stable_partition(partitions,
                                    [&](auto* each) { return !trouble(*each).empty(); });
      std::ranges::stable_partition(
          partitions, [](auto* each) { return !each->partition.topic.starts_with("__"); });
      partitions.resize(rows_max);
    }
    return partitions;
  }

  // Each partition takes two lines.
  [[nodiscard]] std::string narrow_partitions_table(const StatusList& all,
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

  [[nodiscard]] std::string partitions_table(const StatusList& all, std::size_t rows_max) const {
    const std::size_t total = all.size();
    const StatusList partitions = most_troubled(all, rows_max);
    std::vector<Row> rows = {heading({"PARTITION", "LEADER", "REPLICAS", "ISR", "HW", "LOG ENDS"})};
    const auto has_elr = [](auto* each) { return each->state && !each->state->elr.empty(); };
    const bool shows_elr = std::ranges::any_of(partitions, has_elr);
    if (shows_elr) rows[0].insert(rows[0].begin() + 4, paint(Style::kFaint, "ELR"));
    for (const PartitionStatus* const partition : partitions) {
      Row& row = rows.emplace_back(partition_row(*partition));
      if (shows_elr)
        row.insert(row.begin() + 4, has_elr(partition) ? to_string(partition->state->elr) : "-");
    }
    if (partitions.size() == total) return format_table(rows);
    return fmt::format("{}\n... and {} more: ctl status --all", format_table(rows),
                       total - partitions.size());
  }

  // One remark replaces the rows of the partitions of an internal topic that are not in use.
  void fold_idle(const char* topic, StatusList& partitions, std::vector<std::string>& lines) const {
    std::map<std::string, int> troubles;
    const std::size_t idle = std::erase_if(partitions, [&](const PartitionStatus* each) {
      if (each->partition.topic != topic || !is_idle_offsets_partition(cluster_, each->partition))
        return false;
      ++troubles[trouble(*each)];
      return true;
    });
    if (idle == 0) return;
    std::string text = fmt::format("{} of {}", counted(std::int64_t(idle), "partition"), topic);
    for (const auto& [what, count] : troubles) {
      if (!what.empty()) text += fmt::format(", {} {}", count, what);
    }
    lines.push_back(remark(Style::kFaint, "NOT SHOWN", text + "."));
  }

  [[nodiscard]] std::vector<std::string> remarks() const {
    std::vector<std::string> lines;
    for (const auto& [style, label, text] : status_remarks(context_, cluster_)) {
      lines.push_back(label.empty() ? text : remark(style, label, text));
    }
    return lines;
  }

  Context& context_;
  const Console& console_;
  const Snapshot& cluster_;
  std::size_t remarks_width_ = kLineWidth;
};

}  // namespace

std::string status_page(Context& context, const Snapshot& cluster, const StatusChoice& choice,
                        const std::vector<std::string>& warnings) {
  return StatusPage(context, cluster).text(choice, warnings);
}

StatusPanel status_panel(Context& context, std::size_t remarks_width, std::size_t partitions_max) {
  const Snapshot cluster = context.snapshot();
  StatusList partitions;
  for (const auto& [name, topic] : cluster.topics) {
    if (name.starts_with("__")) continue;
    for (const PartitionStatus& partition : topic.partitions) partitions.push_back(&partition);
  }
  return StatusPage(context, cluster).panel(partitions, remarks_width, partitions_max);
}

std::string clock_label(const Context& context) {
  return fmt::format("{} {:.1f} s", context.clock().frozen() ? "FROZEN at" : "running",
                     in_seconds(context.now().time_since_epoch()));
}

}  // namespace brokerlab::lab
