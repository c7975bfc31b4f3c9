// `quorum` and `quorum log`. They read each node's posts and files, so unlike Kafka's
// kafka-metadata-quorum they work while no controller is active.
#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "brokerd/base/text.h"
#include "brokerd/kraft/metadata/record_words.h"
#include "lab/actions/commands.h"
#include "lab/actions/stream.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// A stopped node's files may have changed since its last post, by a wipe or a power cut.
Offset metadata_log_end(Context& context, const BrokerStatus& node) {
  if (node.quorum() != nullptr) return node.quorum()->log_end;
  raft::LogCursor cursor;
  (void)raft::read_log(context.metadata().log_files(node), cursor);
  return cursor.end;
}

struct QuorumMember {
  Row row;
  Json json;
};

QuorumMember describe_member(Context& context, const Snapshot& cluster, const BrokerStatus& node) {
  const Offset log_end = metadata_log_end(context, node);
  std::optional<std::int64_t> lag;
  if (const BrokerStatus* const active = cluster.find(cluster.controller))
    lag = std::max<std::int64_t>(active->quorum()->log_end - log_end, 0);
  const QuorumView* const view = node.quorum();
  const auto id_cell = [](BrokerId id) { return id == kNoBroker ? "-" : std::to_string(raw(id)); };
  std::string process = "running";
  if (!node.process) process = context.console.styled(Style::kBad, "DOWN");
  if (node.state == ProcessState::kPaused)
    process = context.console.styled(Style::kWarning, "PAUSED");

  Row row = {id_cell(node.id),
             process,
             "-",
             "-",
             "-",
             "-",
             std::to_string(raw(log_end)),
             "-",
             lag ? std::to_string(*lag) : "-"};
  if (view != nullptr) {
    row[2] = quorum_role_name(node, *view);
    row[3] = std::to_string(raw(view->epoch));
    row[4] = id_cell(view->leader);
    row[5] = id_cell(view->voted_for);
    row[7] = std::to_string(raw(view->high_watermark));
  }
  return {row, Json::object({{"id", node.id},
                             {"process", name_of(node.state)},
                             {"role", view ? Json(quorum_role_name(node, *view)) : Json()},
                             {"epoch", view ? Json(view->epoch) : Json()},
                             {"leader", id_or_null(view ? view->leader : kNoBroker)},
                             {"voted_for", id_or_null(view ? view->voted_for : kNoBroker)},
                             {"log_end", log_end},
                             {"high_watermark", view ? Json(view->high_watermark) : Json()},
                             {"lag", lag}})};
}

Output run_quorum(Context& context, const Arguments&) {
  const Snapshot cluster = context.snapshot();
  require_kraft(cluster);
  std::vector<const BrokerStatus*> nodes = cluster.nodes();
  std::ranges::stable_partition(nodes, &BrokerStatus::is_voter);
  std::vector<Row> rows = {
      {"NODE", "PROCESS", "ROLE", "EPOCH", "LEADER", "VOTED FOR", "LOG END", "HW", "LAG"}};
  std::vector<Json> voters;
  std::vector<Json> observers;
  for (const BrokerStatus* const node : nodes) {
    const auto [row, json] = describe_member(context, cluster, *node);
    rows.push_back(row);
    (node->is_voter ? voters : observers).push_back(json);
  }
  const std::string leader = cluster.controller == kNoBroker
                                 ? context.console.styled(Style::kBad, "NONE")
                                 : std::to_string(raw(cluster.controller));
  std::string text = fmt::format(
      "Leader: {}    Epoch: {}    High watermark: {}\nVoters: {} (a majority is {})\n\n{}", leader,
      cluster.controller_epoch, cluster.metadata_log.end, to_string(cluster.voters()),
      cluster.majority(), format_table(rows));
  if (const auto obstacle = quorum_obstacle(cluster)) {
    text += "\n\n" + wrap(fmt::format("The metadata cannot change: {}.", *obstacle));
  } else if (cluster.controller == kNoBroker) {
    text += "\n\nThe voters have not elected a leader yet.";
  }
  return {text, Json::object({{"cluster_id", context.settings().cluster_id},
                              {"leader", id_or_null(cluster.controller)},
                              {"epoch", cluster.controller_epoch},
                              {"high_watermark", cluster.metadata_log.end},
                              {"majority", cluster.majority()},
                              {"voters", voters},
                              {"observers", observers}})};
}

// Prints the records that the arguments of `quorum log` choose.
class MetadataLogPrinter {
 public:
  MetadataLogPrinter(Context& context, const Arguments& arguments)
      : context_(context), shows_no_ops_(arguments.has("--all")) {
    const Snapshot cluster = context.snapshot();
    require_kraft(cluster);
    if (arguments.has("--node")) node_ = select_broker(cluster, arguments.text("--node")).id;
    if (arguments.has("--last")) last_ = arguments.integer("--last");
  }

  void print_news() {
    const Snapshot cluster = context_.snapshot();
    const BrokerId source = node_.value_or(cluster.metadata_log.source);
    if (source == kNoBroker) return;
    const BrokerStatus& node = cluster.broker(source);
    replay_.read(source, context_.metadata().log_files(node));
    if (replay_.end() > printed_end_) {
      context_.console.note(
          fmt::format("A snapshot stands for the records below offset {}.", replay_.end()));
    }
    // A node's own high watermark says which of its records it knows to be committed.
    Offset committed = cluster.metadata_log.end;
    if (source != cluster.metadata_log.source) {
      const std::optional<BrokerView>& view = node.view ? node.view : node.last_view;
      committed = view && view->quorum ? view->quorum->high_watermark : Offset{0};
    }
    while (const auto batch = replay_.step(node_ ? replay_.read_end() : committed)) {
      if (batch->end > printed_end_) add_batch(*batch, batch->end <= committed);
    }
    printed_end_ = replay_.end();
    flush();
  }

 private:
  void add_batch(const ReplayedBatch& batch, bool is_committed) {
    if (const auto& change = batch.leader_change) {
      add(batch, batch.base, "LeaderChange",
          fmt::format("Controller {} leads the quorum, with the votes of {}.", change->leader,
                      to_string(change->granting_voters)),
          is_committed);
    }
    for (const kraft::AppliedRecord& each : batch.records) {
      if (!shows_no_ops_ && std::holds_alternative<kraft::record::NoOp>(each.record)) continue;
      add(batch, each.offset, kraft::kind_of_record(each.record), kraft::record_in_words(each),
          is_committed);
    }
  }

  void add(const ReplayedBatch& batch, Offset offset, const std::string& kind,
           const std::string& words, bool is_committed) {
    constexpr std::size_t kWordsColumn = 17;
    const std::string line =
        fmt::format("{:>6}  {:>5}  {} {}{}", offset, batch.epoch, offset == batch.base ? ' ' : '+',
                    is_committed ? "" : "(Not known to be committed.) ", printable(words));
    lines_.push_back({wrap(line, kWordsColumn), Json::object({{"offset", offset},
                                                              {"epoch", batch.epoch},
                                                              {"batch", batch.base},
                                                              {"type", kind},
                                                              {"committed", is_committed},
                                                              {"text", words}})});
    if (last_ && std::ssize(lines_) > *last_) lines_.pop_front();
  }

  void flush() {
    if (!std::exchange(has_begun_, true)) {
      context_.console.note(fmt::format("A + marks a record in the same batch as the one above.{}",
                                        shows_no_ops_ ? "" : " No-ops are left out."));
      if (!lines_.empty()) lines_.front().text.insert(0, "OFFSET  EPOCH    RECORD\n");
    }
    for (const Output& line : std::exchange(lines_, {})) context_.console.emit(line);
    last_.reset();
  }

  Context& context_;
  bool shows_no_ops_;
  std::optional<BrokerId> node_;
  std::optional<std::int64_t> last_;  // It limits only the records that were there at the start.
  MetadataReplay replay_{MetadataReplay::Start::kAtOldestRecord};
  Offset printed_end_{0};
  std::deque<Output> lines_;
  bool has_begun_ = false;
};

Output run_quorum_log(Context& context, const Arguments& arguments) {
  MetadataLogPrinter printer(context, arguments);
  return stream_news(context, arguments.has("--follow"), [&] { printer.print_news(); });
}

void check_quorum_log(const Arguments& arguments) {
  if (!arguments.has("--follow") || !arguments.has("--node")) return;
  throw BadUsage("--follow shows records as they are committed, so it does not go with --node.");
}

}  // namespace

std::vector<Command> quorum_commands() {
  return {
      {.words = "quorum",
       .summary = "Show KRaft's voters, epoch, leader, high watermark and lag",
       .example = "quorum",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .on_kafka = {write_quorum},
       .run = run_quorum,
       .details =
           "ROLE, EPOCH, LEADER, VOTED FOR and HW are what that node believes. LAG is how\n"
           "many records of the leader's metadata log it lacks. Brokers are observers: they\n"
           "copy the log, but have no vote."},
      {.words = "quorum log",
       .summary = "Show the records of KRaft's metadata log, in words",
       .example = "quorum log --last 10",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .on_kafka = {write_quorum_log},
       .parameters = {{"--last", integer_type(0, INT32_MAX), "Show only this many past records"},
                      {"--node", broker_type(), "This node's copy, with what is not committed"},
                      {"--all", flag_type(), "Also the no-ops"},
                      follow_parameter("Go on until Ctrl-C")},
       .check = check_quorum_log,
       .run = run_quorum_log},
  };
}

}  // namespace brokerlab::lab
