#include "lab/cluster/protocol/probe.h"

#include <fmt/core.h>

#include "brokerd/wire/list_offsets.h"
#include "lab/cluster/protocol/routing.h"

namespace brokerlab::lab {
namespace {

Answer serving_fact(Context& context, const Snapshot& cluster, const Subject& subject) {
  const TopicPartition& partition = subject.partition;
  Answer answer = Answer::of("no");
  answer.detail = "No running broker believes that it leads.";
  for (const BrokerId claimant : cluster.claimants(partition)) {
    const auto faults =
        probe_leader(context, cluster, claimant, partition.topic, {partition.index});
    if (faults.empty()) return Answer::of("yes");
    answer.detail = capitalized(faults.begin()->second) + ".";
  }
  return answer;
}

}  // namespace

std::map<std::int32_t, std::string> probe_leader(Context& context, const Snapshot& cluster,
                                                 BrokerId broker, const std::string& topic,
                                                 const std::vector<std::int32_t>& partitions) {
  const BrokerStatus* const status = cluster.find(broker);
  const bool running = status != nullptr && status->state != ProcessState::kStopped;
  std::map<std::int32_t, std::string> faults;
  // Of all the questions that only a leader answers, the start of the log is the one that it can
  // always answer.
  wire::ListOffsetsRequest request;
  for (const std::int32_t index : partitions) {
    faults[index] =
        fmt::format("broker {} {}", broker, running ? "does not answer" : "is not running");
    wire::topic_entry(request.topics, topic)
        .partitions.push_back({.index = index, .timestamp = wire::kEarliestTimestamp});
  }
  if (!running || !may_answer(cluster, *status)) return faults;
  try {
    const auto response = call(context, *status, request, {context.units().session});
    for (const auto& entry : response.topics) {
      for (const auto& partition : entry.partitions) {
        faults[partition.index] =
            fmt::format("broker {} answers {}", broker, to_string(partition.error));
        if (partition.error == Error::kNone) faults.erase(partition.index);
      }
    }
  } catch (const NoAnswer&) {
    // Every partition keeps the reason that it was given above.
  }
  return faults;
}

FactDefinition serving_definition() {
  return {"serving", Subject::Kind::kPartition, "yes if a client can reach a leader", serving_fact,
          Milliseconds(5)};
}

}  // namespace brokerlab::lab
