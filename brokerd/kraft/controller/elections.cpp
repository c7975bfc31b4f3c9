#include "brokerd/kraft/controller/elections.h"

#include <fmt/core.h>

namespace brokerlab::kraft {
namespace {

Error hold_election(ControllerResult& result, const PartitionImage& partition, Election election) {
  const bool is_preferred = election == Election::kPreferred;
  if (is_preferred ? partition.leader() == partition.replicas().front()
                   : partition.leader() != kNoBroker)
    return Error::kElectionNotNeeded;
  result.origin.occasion = Occasion::kElection;
  result.summary =
      is_preferred ? "give the lead back to preferred leaders" : "hold an unclean election";
  PartitionGoal goal(partition);
  goal.election = election;
  if (result.change(partition, goal)) return Error::kNone;
  return is_preferred ? Error::kPreferredLeaderNotAvailable : Error::kEligibleLeadersNotAvailable;
}

}  // namespace

wire::ElectLeadersResponse elect_leaders(ControllerResult& result,
                                         const wire::ElectLeadersRequest& request) {
  const bool is_known = request.type == wire::ElectionType::kPreferred ||
                        request.type == wire::ElectionType::kUnclean;
  const Election election =
      request.type == wire::ElectionType::kPreferred ? Election::kPreferred : Election::kUnclean;
  const MetadataImage& metadata = result.image.metadata();
  wire::ElectLeadersResponse response{.error = is_known ? Error::kNone : Error::kInvalidRequest};
  if (request.topics) {
    for (const auto& topic : *request.topics) {
      response.topics.push_back({topic.name});
      for (const std::int32_t index : topic.partitions) {
        const PartitionImage* const partition = metadata.find({topic.name, index});
        Error error = is_known ? Error::kUnknownTopicOrPartition : Error::kInvalidRequest;
        if (is_known && partition != nullptr) error = hold_election(result, *partition, election);
        response.topics.back().partitions.push_back({index, error});
      }
    }
  } else if (is_known) {
    for (const PartitionImage* partition : metadata.partitions()) {
      auto& answers = wire::topic_entry(response.topics, partition->id.topic).partitions;
      const Error error = hold_election(result, *partition, election);
      if (error != Error::kElectionNotNeeded) answers.push_back({partition->id.index, error});
    }
  }
  return response;
}

void elect_preferred_leaders(ControllerResult& result) {
  for (const PartitionImage* partition : result.image.metadata().partitions())
    hold_election(result, *partition, Election::kPreferred);
}

void elect_unclean_leaders(ControllerResult& result) {
  for (const PartitionImage* partition : result.image.metadata().partitions()) {
    if (result.usual_election(partition->id.topic) == Election::kUnclean)
      hold_election(result, *partition, Election::kUnclean);
  }
}

}  // namespace brokerlab::kraft
