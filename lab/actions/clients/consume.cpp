// `consume`: a topic's values, from the start to the end as it is now.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/actions/commands.h"
#include "lab/backends/process/clients/consumer.h"
#include "lab/cluster/protocol/routing.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kConsumePoll{20};
constexpr Milliseconds kConsumeQuietWaitMax{300};  // A longer wait gets a message.

void check_consume_arguments(const Arguments& arguments) {
  if (arguments.has("--group") && arguments.has("--partition")) {
    throw BadUsage(
        "A group's coordinator chooses the partitions. Leave out --partition or --group.");
  }
}

std::string awaited_by(const Consumer& consumer, const ClientOptions& options) {
  if (consumer.joining()) return "a place in group " + in_quotes(options.group);
  return "the end of " + name_partitions(options.topic, consumer.unfinished());
}

[[noreturn]] void throw_unread(Context& context, Consumer& consumer, const ClientOptions& options,
                               Duration timeout) {
  const std::set<std::int32_t> stuck =
      consumer.joining() ? std::set<std::int32_t>{} : consumer.unfinished();
  std::vector<ClientError> troubles =
      consumer.client().diagnose(take_snapshot(context.lab()), stuck);
  const std::string message = fmt::format(
      "Read {}, then waited {} in vain for {} (REQUEST_TIMED_OUT).{}\nLook at `ctl status`.",
      counted(consumer.records_read(), "record"), format_duration(timeout),
      awaited_by(consumer, options), list_client_errors(options.topic, troubles));
  troubles.push_back({Error::kRequestTimedOut});
  throw Refused(message, error_names(troubles));
}

Output consume(Context& context, const Arguments& arguments) {
  const Snapshot cluster = take_snapshot(context.lab());
  const ClientOptions options = client_options(context, cluster, arguments);
  const TopicStatus& topic = cluster.topic(options.topic);
  const auto only = chosen_partition(cluster, arguments);
  const bool follows = arguments.has("--follow");
  const Duration patience = timeout_of(context, arguments);
  // A rebalance waits for a member that has died, until its session ends.
  const Duration joining_patience =
      arguments.has("--timeout") ? patience : patience + member_session(options.units);

  LedgerWriter ledger(ledger_folder(context.folder, topic.id),
                      {.tool = Tool::kConsume, .group = options.group});
  Consumer consumer(context.lab(), ledger, options, only ? std::set{*only} : all_partitions(topic),
                    follows);
  const auto show = [&](std::int32_t partition, const Record& record) {
    if (context.console.interrupted()) return false;
    context.console.emit(show_record(partition, record));
    return !context.console.interrupted();  // The output may have failed, as on a full disk.
  };
  Duration progressed_at = real_time();
  bool was_joining = consumer.joining();
  while (follows ? !context.console.interrupted() : !consumer.unfinished().empty()) {
    if (consumer.poll(kConsumePoll, show)) progressed_at = real_time();
    if (follows) continue;
    if (std::exchange(was_joining, consumer.joining()) && !was_joining) progressed_at = real_time();
    const Duration timeout = was_joining ? joining_patience : patience;
    const Duration waited = real_time() - progressed_at;
    const bool stalled = waited > kConsumeQuietWaitMax && waited < timeout;
    context.console.progress(stalled ? fmt::format("Waiting for {} ({:.1f} s left)",
                                                   awaited_by(consumer, options),
                                                   in_seconds(timeout - waited))
                                     : "");
    context.throw_if_interrupted();
    if (waited >= timeout) throw_unread(context, consumer, options, timeout);
  }
  return {.streamed = true};
}

}  // namespace

Command consume_command() {
  return {.words = "consume",
          .summary = "Print a topic's values, from the start to the end",
          .example = "consume orders --partition 0",
          .use = Command::Use::kLooks,
          .parameters = {topic_parameter(),
                         {"--partition", integer_type(0, INT32_MAX), "Only this partition"},
                         group_parameter(),
                         {"--follow", flag_type(), "Wait for more, until Ctrl-C"},
                         timeout_parameter("How long to go without getting further"),
                         via_parameter()},
          .check = check_consume_arguments,
          .run = consume};
}

}  // namespace brokerlab::lab
