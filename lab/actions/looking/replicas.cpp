// `replicas`: every replica's log side by side, read from disk, so that dead brokers show too.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/base/unicode.h"
#include "lab/actions/commands.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/logs.h"
#include "lab/command/table.h"
#include "lab/explain/audit/comparison.h"
#include "lab/explain/audit/log_files.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kStretchesShownMax = 24;  // Only the latest ones are shown.
constexpr std::size_t kValueBytesShown = 10;

struct ReplicaColumn {
  BrokerId broker = kNoBroker;
  std::string state;  // "leader", "follower", "no role", "paused" or "stopped".
  bool in_isr = false;
  std::optional<Offset> high_watermark;
  bool from_checkpoint = false;
  std::optional<Offset> stable_below_watermark;
  LogComparison::Log log;
};

ReplicaColumn describe_replica(const Snapshot& cluster, const PartitionStatus& status, BrokerId id,
                               const LogComparison::Log& log) {
  ReplicaColumn column{.broker = id,
                       .state = "stopped",
                       .in_isr = status.state && contains(status.state->isr, id),
                       .log = log};
  const BrokerStatus* const broker = cluster.find(id);
  if (broker == nullptr) return column;
  const ReplicaView* const view = broker->replica(status.partition);
  if (broker->state == ProcessState::kPaused) {
    column.state = "paused";
  } else if (broker->state == ProcessState::kRunning) {
    const Role role = view ? view->role : Role::kNone;
    column.state = role == Role::kNone       ? "no role"
                   : role == Role::kFollower ? "follower"
                   : id == status.leader()   ? "leader"
                                             : "stale leader";
  }
  column.from_checkpoint = view == nullptr;
  if (view != nullptr) column.stable_below_watermark = view->stable_below_watermark;
  column.high_watermark =
      view ? view->high_watermark : saved_high_watermark(broker->log_dir, status.partition);
  return column;
}

std::string shorten_value(std::string_view value) {
  if (value.empty()) return "''";
  if (value.size() <= kValueBytesShown + 1) return printable(value);
  return printable(whole_characters(value, kValueBytesShown)) + "~";
}

Row stretch_row(const Console& console, const Stretch& stretch, bool is_divergence) {
  const bool single = stretch.end - stretch.start == 1;
  Row row{single ? fmt::format("offset {}", stretch.start)
                 : fmt::format("offsets {}-{}", stretch.start, stretch.end + -1)};
  for (const auto& cell : stretch.cells) {
    if (!cell) {
      row.emplace_back("-");
      continue;
    }
    std::string text = fmt::format("epoch {}: {}", cell->epoch, shorten_value(cell->first_value));
    if (!single) text += " .. " + shorten_value(cell->last_value);
    row.push_back(stretch.conflicts() ? console.styled(Style::kBad, text) : text);
  }
  if (stretch.conflicts()) row.emplace_back(is_divergence ? "<- they diverge" : "<- they differ");
  return row;
}

std::string side_by_side(const Console& console, const std::vector<ReplicaColumn>& columns,
                         const LogComparison& comparison) {
  std::vector<Row> rows;
  const auto add = [&](const char* title, const auto& cell_of) {
    Row& row = rows.emplace_back(Row{title});
    for (const ReplicaColumn& column : columns) row.push_back(cell_of(column));
  };
  using Column = const ReplicaColumn&;
  add("", [&](Column it) {
    return console.styled(Style::kStrong, fmt::format("broker {}", it.broker));
  });
  add("state", [](Column it) { return it.state + (it.in_isr ? ", in ISR" : ""); });
  add("high watermark", [](Column it) {
    if (!it.high_watermark) return std::string("none saved");
    return fmt::format("{}{}", *it.high_watermark, it.from_checkpoint ? " as last saved" : "");
  });
  if (std::ranges::any_of(columns, [](Column it) { return !!it.stable_below_watermark; })) {
    add("last stable offset", [](Column it) {
      if (it.from_checkpoint) return std::string("unknown");
      return fmt::format("{}", it.stable_below_watermark.value_or(*it.high_watermark));
    });
  }
  add("log end", [](Column it) {
    const std::int64_t torn = it.log.torn_bytes;
    return fmt::format("{}{}", it.log.end, torn > 0 ? ", then " + format_size(torn) + " torn" : "");
  });
  const std::span stretches(comparison.stretches);
  if (!stretches.empty()) rows.push_back({""});
  if (stretches.size() > kStretchesShownMax) rows.push_back({"..."});
  for (const Stretch& stretch : stretches.last(std::min(stretches.size(), kStretchesShownMax))) {
    rows.push_back(stretch_row(console, stretch, stretch.start == comparison.divergence));
  }
  return format_table(rows);
}

std::string describe_divergence(const std::vector<ReplicaColumn>& columns,
                                const LogComparison& comparison) {
  const auto stretch = std::ranges::find_if(comparison.stretches, &Stretch::conflicts);
  std::map<std::size_t, BrokerList> camps;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (stretch->cells[i]) camps[stretch->cells[i]->same_as].push_back(columns[i].broker);
  }
  std::vector<std::string> claims;
  claims.reserve(camps.size());
  for (const auto& [first, brokers] : camps) {
    claims.push_back(fmt::format("{} {} a record of epoch {}", name_brokers(brokers),
                                 brokers.size() == 1 ? "has" : "have",
                                 stretch->cells[first]->epoch));
  }
  return fmt::format("The logs diverge at offset {}:\n  {}.", stretch->start,
                     join(claims, ",\n  "));
}

std::string describe_agreement(const std::vector<ReplicaColumn>& columns,
                               const LogComparison& comparison) {
  if (columns.size() == 1) return "There is only one replica.";
  if (comparison.identical) return "The logs are identical, byte for byte.";
  if (comparison.divergence) return describe_divergence(columns, comparison);
  const Offset end = std::ranges::max(comparison.logs, {}, &LogComparison::Log::end).end;
  std::string text = "The logs agree wherever they overlap.";
  for (const ReplicaColumn& column : columns) {
    if (column.log.end == end) continue;
    text +=
        fmt::format(" Broker {} lacks the last {}.", column.broker,
                    end - column.log.end == 1 ? "record" : counted(end - column.log.end, "record"));
  }
  return text;
}

Json replica_json(const ReplicaColumn& column, const LogComparison& comparison,
                  std::size_t position) {
  std::vector<Json> epochs;
  std::optional<LeaderEpoch> last;
  for (const Stretch& stretch : comparison.stretches) {
    const auto& cell = stretch.cells[position];
    if (!cell || std::exchange(last, cell->epoch) == cell->epoch) continue;
    epochs.push_back(Json::object({{"epoch", cell->epoch}, {"start_offset", stretch.start}}));
  }
  return Json::object({{"broker", column.broker},
                       {"state", column.state},
                       {"in_isr", column.in_isr},
                       {"log_start", column.log.start},
                       {"log_end", column.log.end},
                       {"high_watermark", column.high_watermark},
                       {"torn_bytes", column.log.torn_bytes},
                       {"epochs", Json::array(epochs)}});
}

Output show_replicas(Context& context, const Arguments& arguments) {
  const TopicPartition partition = parse_partition(arguments.text("PARTITION"));
  const Snapshot cluster = context.snapshot();
  const PartitionStatus& status = cluster.partition(partition);
  const BrokerList& replicas = status.assignment.replicas;
  context.logs().export_logs();
  std::vector<std::string> log_dirs;
  for (const BrokerId id : replicas) {
    log_dirs.push_back(cluster.find(id) ? cluster.broker(id).log_dir : "");
  }
  const LogComparison comparison = compare_logs(log_dirs, partition);
  std::vector<ReplicaColumn> columns;
  std::vector<Json> entries;
  for (std::size_t i = 0; i < replicas.size(); ++i) {
    columns.push_back(describe_replica(cluster, status, replicas[i], comparison.logs[i]));
    entries.push_back(replica_json(columns.back(), comparison, i));
  }
  const bool led = status.leader() != kNoBroker;
  const std::string title =
      led ? fmt::format("{}, led by broker {} in epoch {}", to_string(partition), status.leader(),
                        status.state->leader_epoch)
          : to_string(partition) + ", which has no leader";
  return {fmt::format("{}\n\n{}\n\n{}", title, side_by_side(context.console, columns, comparison),
                      describe_agreement(columns, comparison)),
          Json::object({{"topic", partition.topic},
                        {"partition", partition.index},
                        {"leader", id_or_null(status.leader())},
                        {"identical", comparison.identical},
                        {"diverges_at", comparison.divergence},
                        {"replicas", Json::array(entries)}})};
}

}  // namespace

Command replicas_command() {
  return {.words = "replicas",
          .summary = "Show the replicas' logs side by side, and where they diverge",
          .example = "replicas orders-0",
          .use = Command::Use::kLooks,
          .traits = kOnlyPrints,
          .on_kafka = {write_replicas},
          .parameters = {{"PARTITION", partition_type(), "The partition", Count::kOne}},
          .run = show_replicas};
}

}  // namespace brokerlab::lab
