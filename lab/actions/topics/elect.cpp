// `elect preferred` and `elect unclean`: what kafka-leader-election asks the controller for.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/ctl.h"
#include "brokerd/wire/elect_leaders.h"
#include "lab/actions/commands.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using wire::ElectionType;
using ElectionResults = std::map<TopicPartition, Error>;

constexpr Milliseconds kNewLeaderWaitMax{500};

const char* election_name(ElectionType type) {
  return type == ElectionType::kPreferred ? "preferred" : "unclean";
}

ElectionResults request_election(Context& context, ElectionType type,
                                 const std::optional<TopicPartition>& only, Duration timeout) {
  wire::ElectLeadersRequest request{.type = type};
  if (only) request.topics.emplace().push_back({only->topic, {only->index}});
  request.cause = context.record(
      {.what = event::ElectionRequested{type == ElectionType::kPreferred
                                            ? event::ElectionType::kPreferred
                                            : event::ElectionType::kUnclean},
       .partition = only,
       .text = fmt::format("Asked the controller for the {} election of {}.", election_name(type),
                           only ? to_string(*only) : "every partition")});
  ElectionResults results;
  ask_controller(context, timeout,
                 [&](const BrokerStatus& controller, const CallOptions& patience) {
                   request.timeout_ms = in_milliseconds(patience.timeout * 9 / 10);
                   const auto response = call(context, controller, request, patience);
                   if (response.error == Error::kNotController) return response.error;
                   if (response.error != Error::kNone)
                     throw_refusal("No election", response.error, {});
                   results.clear();
                   for (const auto& topic : response.topics) {
                     for (const auto& partition : topic.partitions) {
                       if (partition.error == Error::kNotController) return partition.error;
                       results[{topic.name, partition.index}] = partition.error;
                     }
                   }
                   return Error::kNone;
                 });
  return results;
}

// An elected broker that the controller cannot reach never learns that it leads, but the election
// is still valid.
Snapshot await_winners(Context& context, const ElectionResults& results) {
  Snapshot cluster;
  (void)context.wait_until({"the new leaders to hear of it", kNewLeaderWaitMax}, [&] {
    cluster = context.snapshot();
    return std::ranges::all_of(results, [&](const auto& result) {
      return result.second != Error::kNone ||
             cluster.claimants(result.first) ==
                 BrokerList{cluster.partition(result.first).leader()};
    });
  });
  return cluster;
}

std::string describe_election(const PartitionStatus& status, Error error) {
  const std::string name = to_string(status.partition);
  switch (error) {
    case Error::kNone:
      return fmt::format("Broker {} now leads {}.", status.leader(), name);
    case Error::kElectionNotNeeded:
      return fmt::format("{} needs no election: broker {} leads it.", name, status.leader());
    case Error::kPreferredLeaderNotAvailable:
      return fmt::format("{}: {}. Broker {} must be live and in the ISR first.", name,
                         to_string(error), status.assignment.replicas.front());
    case Error::kEligibleLeadersNotAvailable:
      return fmt::format("{}: {}. Start one of its replicas ({}) first.", name, to_string(error),
                         to_string(status.assignment.replicas));
    default:
      return fmt::format("{}: {}.", name, to_string(error));
  }
}

Output elect(Context& context, const Arguments& arguments, ElectionType type) {
  std::optional<TopicPartition> only;
  if (arguments.has("PARTITION")) {
    only = parse_partition(arguments.text("PARTITION"));
    (void)context.snapshot().partition(*only);
  }
  const auto results = request_election(context, type, only, timeout_of(context, arguments));
  const Snapshot cluster = await_winners(context, results);
  std::vector<std::string> done, refusals, errors;
  std::vector<Json> entries;
  for (const auto& [partition, error] : results) {
    const PartitionStatus& status = cluster.partition(partition);
    const bool refused = error != Error::kNone && error != Error::kElectionNotNeeded;
    (refused ? refusals : done).push_back(describe_election(status, error));
    if (refused) errors.push_back(to_string(error));
    entries.push_back(Json::object({{"topic", partition.topic},
                                    {"partition", partition.index},
                                    {"leader", id_or_null(status.leader())},
                                    {"error", error_or_null(error)}}));
  }
  if (results.empty()) done.emplace_back("No partition needs an election.");
  Output output{join(done, "\n"), Json::object({{"type", election_name(type)},
                                                {"partitions", Json::array(entries)}})};
  if (refusals.empty()) return output;
  if (!done.empty()) context.console.emit(output);
  throw Refused(join(refusals, "\n"), errors);
}

Command elect_command(ElectionType type, std::string summary) {
  const std::string words = fmt::format("elect {}", election_name(type));
  return {
      .words = words,
      .summary = std::move(summary),
      .example = words + " orders-0",
      .traits = kActsOnCluster,
      .on_kafka = {type == ElectionType::kPreferred ? write_preferred_election
                                                    : write_unclean_election},
      .parameters = {{"PARTITION", partition_type(), "The partition (default: all that need it)"},
                     timeout_parameter("How long to wait for the controller")},
      .run = [type](Context& context, const Arguments& arguments) {
        return elect(context, arguments, type);
      }};
}

}  // namespace

std::vector<Command> elect_commands() {
  return {elect_command(ElectionType::kPreferred, "Give leadership back to the first replica"),
          elect_command(ElectionType::kUnclean,
                        "Let a replica outside the ISR lead, and lose what it lacks")};
}

}  // namespace brokerlab::lab
