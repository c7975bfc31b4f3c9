// `consume`: a topic's values, from the start to the end as it is now.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/actions/clients/client_options.h"
#include "lab/actions/commands.h"
#include "lab/actions/stream.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

void check_consume_arguments(const Arguments& arguments) {
  if (arguments.has("--group") && arguments.has("--partition")) {
    throw BadUsage(
        "A group's coordinator chooses the partitions. Leave out --partition or --group.");
  }
}

Output show_record(std::int32_t partition, const Record& record) {
  return {printable(record.value.value_or("")), Json::object({{"partition", partition},
                                                              {"offset", record.offset},
                                                              {"timestamp", record.timestamp},
                                                              {"key", record.key},
                                                              {"value", record.value}})};
}

std::string advice_after_timeout(Context& context, const std::string& group) {
  const auto obstacle =
      group.empty() ? std::nullopt : coordinator_obstacle(context.snapshot(), group);
  return (obstacle ? *obstacle + "\n" : "") + "Look at `ctl status`.";
}

// A consumer is told nothing of this: to it, the log just seems to end there.
void note_open_transactions(Context& context, const ReadPlan& plan) {
  const Snapshot cluster = context.snapshot();
  std::set<std::int32_t> held;
  for (const std::int32_t index : plan.partitions) {
    const TopicPartition id{plan.options.topic, index};
    const ReplicaView* const leader = cluster.replica(cluster.partition(id).leader(), id);
    if (leader != nullptr && leader->stable_below_watermark) held.insert(index);
  }
  if (held.empty()) return;
  context.console.note(
      wrap(fmt::format("An open transaction holds back the rest of {}. See: ctl why {}",
                       name_partitions(plan.options.topic, held), plan.options.topic)));
}

Output consume(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  ReadPlan plan{.options = client_options(context, cluster, arguments),
                .follows = arguments.has("--follow"),
                .timeout = timeout_of(context, arguments)};
  const TopicStatus& topic = cluster.topic(plan.options.topic);
  const auto only = chosen_partition(cluster, arguments);
  plan.partitions = only ? std::set{*only} : all_partitions(topic);
  plan.joining_timeout = plan.timeout;
  // A rebalance waits for a member that has died, until its session ends.
  if (!arguments.has("--timeout")) plan.joining_timeout += member_session(plan.options.units);
  plan.on_record = [&](std::int32_t partition, const Record& record) {
    if (context.console.interrupted()) return false;
    context.console.emit(show_record(partition, record));
    return !context.console.interrupted();  // The output may have failed, as on a full disk.
  };

  LedgerWriter ledger(ledger_folder(context.folder, topic.id),
                      {.tool = Tool::kConsume, .group = plan.options.group});
  auto [records_read, awaited, waited, troubles] = context.clients().consume(context, ledger, plan);
  if (awaited.empty() && plan.options.reads_committed && !plan.follows)
    note_open_transactions(context, plan);
  if (awaited.empty()) return {.streamed = true};
  const std::string message =
      fmt::format("Read {}, then timed out after {} of waiting for {} (REQUEST_TIMED_OUT).{}\n{}",
                  counted(records_read, "record"), format_duration(waited), awaited,
                  list_client_errors(plan.options.topic, troubles),
                  advice_after_timeout(context, plan.options.group));
  troubles.push_back({Error::kRequestTimedOut});
  throw Refused(message, error_names(troubles));
}

}  // namespace

Command consume_command() {
  return {.words = "consume",
          .summary = "Print a topic's values, from the start to the end",
          .example = "consume orders --partition 0",
          .use = Command::Use::kLooks,
          .traits = kActsOnCluster,
          .on_kafka = {write_consume},
          .parameters = {topic_parameter(),
                         {"--partition", integer_type(0, INT32_MAX), "Only this partition"},
                         group_parameter(),
                         isolation_parameter(),
                         follow_parameter("Wait for more, until Ctrl-C"),
                         timeout_parameter("How long to wait with no progress"),
                         via_parameter()},
          .check = check_consume_arguments,
          // A group commits what it has read.
          .acts_with = [](const Arguments& arguments) { return arguments.has("--group"); },
          .run = consume};
}

}  // namespace brokerlab::lab
