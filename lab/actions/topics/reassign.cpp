// `reassign`: what kafka-reassign-partitions does with --execute, --list, --verify and --cancel.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/events/ctl.h"
#include "brokerd/wire/reassignments.h"
#include "lab/actions/commands.h"
#include "lab/actions/topics/throttle.h"
#include "lab/actions/topics/under_way.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::hours kMoveWaitMax{1};
constexpr Milliseconds kMovePoll{20};

// "4,2,3", or "4:2:3" as in --assignment. The controller decides whether it is valid.
BrokerList parse_target(std::string text) {
  const std::string typed = text;
  std::ranges::replace(text, ':', ',');
  BrokerList target;
  for (const std::string_view word : split(text, ',')) {
    const auto id = parse_integer(trim(word));
    if (!id || *id < 0 || *id > kBrokerIdMax) {
      throw BadUsage(fmt::format(
          "{} is not a list of replicas. Give their brokers' ids with commas between, as in 4,2,3.",
          in_quotes(typed)));
    }
    target.push_back(static_cast<BrokerId>(*id));
  }
  return target;
}

void check_reassignment(const Arguments& arguments) {
  if (arguments.has("--cancel") && arguments.has("--throttle")) {
    throw BadUsage("--cancel lifts the throttle. Leave out --throttle.");
  }
  if (arguments.has("--throttle") && !arguments.has("PARTITION")) {
    throw BadUsage("--throttle needs a partition, as in: ctl reassign orders-0 --throttle 1MB/s");
  }
}

// With no target, the move is cancelled.
void request_move(Context& context, const TopicPartition& partition,
                  const std::optional<BrokerList>& target, Duration timeout) {
  const std::string what =
      target ? fmt::format("move {} to {}", to_string(partition), to_string(*target))
             : "cancel the move of " + to_string(partition);
  wire::AlterPartitionReassignmentsRequest request{
      .topics = {{partition.topic, {{partition.index, target}}}}};
  request.cause = context.record({.what = event::ReassignmentRequested{},
                                  .partition = partition,
                                  .text = "Asked the controller to " + what + "."});
  ask_controller(context, timeout,
                 [&](const BrokerStatus& controller, const CallOptions& patience) {
                   const auto response = call(context, controller, request, patience);
                   if (response.error == Error::kNotController) return response.error;
                   if (response.error != Error::kNone) {
                     throw_refusal("Cannot " + what, response.error, response.error_message);
                   }
                   for (const auto& topic : response.topics) {
                     for (const auto& result : topic.partitions) {
                       if (result.error == Error::kNone) continue;
                       throw_refusal("Cannot " + what, result.error, result.error_message);
                     }
                   }
                   return Error::kNone;
                 });
}

// The throttle is set first, because otherwise the copy would start at full speed.
void request_throttled_move(Context& context, const TopicPartition& partition,
                            const std::optional<BrokerList>& target, std::int64_t rate,
                            Duration timeout) {
  const Snapshot cluster = context.snapshot();
  const Assignment& assignment = cluster.partition(partition).assignment;
  if (!target && !assignment.is_moving()) {
    throw_refusal("Cannot throttle " + to_string(partition), Error::kNoReassignmentInProgress,
                  "Say which brokers it is to move to.");
  }
  stop_throttle_lifter(context, partition.topic);
  try {
    set_throttle(context, partition, target.value_or(assignment.adding), rate, timeout);
    if (target) request_move(context, partition, target, timeout);
  } catch (const std::runtime_error&) {
    start_throttle_lifter(context, partition.topic);
    throw;
  }
  start_throttle_lifter(context, partition.topic);
}

using Partitions = std::vector<TopicPartition>;

void await_moves(Context& context, const Partitions& partitions, Duration timeout) {
  std::string news;
  const Wait wait{"the reassignment", timeout, false, kMovePoll, [&] { return "Moving " + news; }};
  const bool finished = context.wait_until(wait, [&] {
    const Snapshot cluster = context.snapshot();
    for (const PartitionStatus* const moving : moving_partitions(cluster)) {
      if (std::ranges::count(partitions, moving->partition) == 0) continue;
      news = show_move(cluster, *moving).text;
      return false;
    }
    return true;
  });
  if (finished) return;
  throw Refused(
      fmt::format("After {} it is still moving {} A reassignment has no timeout: it goes "
                  "on until it is done, or until `ctl reassign --cancel`.",
                  format_duration(timeout), news));
}

// We wait, so that a `topic describe` right after this command shows the change.
void await_replica_lists(Context& context, const TopicPartition& partition) {
  await_brokers_knowing(context, [&](const BrokerStatus& broker, const CallOptions& patience) {
    const auto topics = fetch_metadata(context, broker, partition.topic, patience).topics;
    const Snapshot cluster = context.snapshot();
    return !cluster.topics.contains(partition.topic) ||
           (!topics.empty() && partition.index < std::ssize(topics[0].partitions) &&
            topics[0].partitions[partition.index].replicas ==
                cluster.partition(partition).assignment.replicas);
  });
}

Output show_moves(const Snapshot& cluster, const Partitions& partitions) {
  std::vector<std::string> lines;
  std::vector<Json> moving, settled;
  for (const TopicPartition& id : partitions) {
    if (!cluster.topics.contains(id.topic)) continue;  // The topic was deleted meanwhile.
    const PartitionStatus& partition = cluster.partition(id);
    if (partition.assignment.is_moving()) {
      const Output move = show_move(cluster, partition);
      lines.push_back("Moving " + move.text);
      moving.push_back(move.json);
    } else {
      lines.push_back(fmt::format("The replicas of {} are {}.", to_string(id),
                                  to_string(partition.assignment.replicas)));
      settled.push_back(Json::object({{"topic", id.topic},
                                      {"partition", id.index},
                                      {"replicas", partition.assignment.replicas}}));
    }
  }
  return {lines.empty() ? "No reassignment is under way." : join(lines, "\n"),
          Json::object({{"moving", moving}, {"settled", settled}})};
}

Partitions chosen_partitions(const Snapshot& cluster, const Arguments& arguments) {
  if (arguments.has("PARTITION")) {
    return {cluster.partition(parse_partition(arguments.text("PARTITION"))).partition};
  }
  Partitions partitions;
  for (const PartitionStatus* const moving : moving_partitions(cluster)) {
    partitions.push_back(moving->partition);
  }
  return partitions;
}

Output run_reassign(Context& context, const Arguments& arguments) {
  const Partitions partitions = chosen_partitions(context.snapshot(), arguments);
  const Duration timeout = timeout_of(context, arguments);
  const bool cancels = arguments.has("--cancel");
  std::optional<BrokerList> target;
  if (arguments.has("REPLICAS") && !cancels) target = parse_target(arguments.text("REPLICAS"));
  if (target) refuse_controllers_as_replicas(context.snapshot(), *target);

  for (const TopicPartition& partition : partitions) {
    if (arguments.has("--throttle")) {
      const std::int64_t rate = parse_rate(arguments.text("--throttle"));
      request_throttled_move(context, partition, target, rate, timeout);
    } else if (target || cancels) {
      request_move(context, partition, target, timeout);
    }
  }
  const bool waits = arguments.has("--wait");
  if (waits) await_moves(context, partitions, arguments.has("--timeout") ? timeout : kMoveWaitMax);
  for (const TopicPartition& partition : partitions) {
    if (waits || cancels) (void)lift_throttle(context, partition.topic, timeout);
    if (waits || cancels || target) await_replica_lists(context, partition);
  }
  return show_moves(context.snapshot(), partitions);
}

}  // namespace

std::vector<Command> reassign_commands() {
  const Type replicas{"4,2,3", [](const std::string& text) { (void)parse_target(text); }};
  return {
      {.words = "reassign",
       .summary = "Move a partition's replicas, or show those moving",
       .example = "reassign orders-0 4,2,3 --throttle 1MB/s",
       .traits = kActsOnCluster,
       .on_kafka = {write_reassign},
       .parameters = {{"PARTITION", partition_type(),
                       "The partition (default: all that are moving)"},
                      {"REPLICAS", replicas, "Its new replicas, the preferred leader first"},
                      {"--throttle", rate_type(), "Copy no faster than this"},
                      {"--wait", flag_type(), "Show the progress until it has finished"},
                      {"--cancel", flag_type(), "Go back to the replicas that it had"},
                      timeout_parameter("How long to wait for the controller, and with --wait")},
       .check = check_reassignment,
       .acts_with =
           [](const Arguments& arguments) {
             return arguments.has("REPLICAS") || arguments.has("--cancel");
           },
       .run = run_reassign,
       .details = "It returns once the controller has begun. The replicas are the old and the\n"
                  "new together until all of the new are in the ISR. Then the others go, and the\n"
                  "throttle is lifted."},
      {.words = "throttle-lifter",
       .summary = "Lift a topic's throttle once nothing moves",
       .example = "throttle-lifter orders",
       .use = Command::Use::kInternal,
       .parameters = {topic_parameter()},
       .run = run_throttle_lifter}};
}

}  // namespace brokerlab::lab
