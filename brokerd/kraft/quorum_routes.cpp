#include "brokerd/kraft/quorum_routes.h"

#include <memory>
#include <utility>

#include "brokerd/kraft/quorum_trace.h"

namespace brokerlab::kraft {
namespace {

// The errors that concern a request as a whole.
template <class Request>
Error check_quorum_request(const raft::Options& options, const Request& request) {
  if (request.cluster_id && *request.cluster_id != options.cluster_id)
    return Error::kInconsistentClusterId;
  if (wire::metadata_partition_of(request) == nullptr) return Error::kInvalidRequest;
  if constexpr (requires { request.voter; }) {
    if (request.voter != kNoBroker && request.voter != options.id) return Error::kInvalidVoterKey;
  }
  return Error::kNone;
}

// A reply also says where the leader that it names can be reached.
template <class Call, class Partition>
void reply_with_partition(const raft::Options& options, Call& call, Partition partition) {
  const BrokerId leader = std::optional<wire::CurrentLeader>(partition.current_leader)->id;
  const bool is_old_fetch = call.header.key == wire::ApiKey::kFetch && call.version() < 17;
  if (options.voters.contains(leader) && !is_old_fetch) {
    const wire::QuorumListener at = raft::listener_of(options, leader);
    call.response.node_endpoints.emplace().push_back({leader, at.host, at.port});
  }
  auto& topic = call.response.topics.emplace_back();
  topic.name = wire::kMetadataTopic;
  if constexpr (requires { topic.id; }) topic.id = wire::kMetadataTopicId;
  topic.partitions.push_back(std::move(partition));
  call.reply();
}

// `serve` gets the call and the entry of the metadata partition.
template <class Request, class Serve>
api::BoundRoute checked_quorum_route(raft::RaftClient& raft, Tap& tap, Serve serve) {
  return api::bound_route<Request>(tap, [&raft, serve](auto call) {
    call->response.error = check_quorum_request(raft.options(), call->request);
    if (call->response.error != Error::kNone) return call->reply();
    serve(call, *wire::metadata_partition_of(call->request));
  });
}

template <class Request>
api::BoundRoute election_route(raft::RaftClient& raft, Tap& tap) {
  return checked_quorum_route<Request>(raft, tap, [&raft](const auto& call, const auto& partition) {
    auto response = raft.handle(partition);
    trace_election(call->tap, partition, response);
    reply_with_partition(raft.options(), *call, std::move(response));
  });
}

api::BoundRoute metadata_fetch_route(raft::RaftClient& raft, Tap& tap) {
  const auto trace = std::make_shared<MetadataFetchTrace>();
  api::BoundRoute route = checked_quorum_route<wire::FetchRequest>(
      raft, tap, [&raft, trace](const auto& call, const auto& partition) {
        const Offset offset = partition.fetch_offset;
        trace->trace_request(call->tap, call->request.replica(), offset);
        raft.handle(
            {.replica = call->request.replica(),
             .request = partition,
             .bytes_max = call->request.bytes_max,
             .wait_max = Milliseconds{call->request.wait_max_ms},
             .done = [&raft, call, trace, offset](raft::RaftClient::FetchResponse response) {
               trace->trace_reply(call->tap, call->request.replica(), offset, response);
               response.aborted_transactions.emplace();  // Kafka's list is empty, and not null.
               reply_with_partition(raft.options(), *call, std::move(response));
             }});
      });
  route.api.version_max = raft::kQuorumFetchVersion;
  return route;
}

}  // namespace

std::vector<api::BoundRoute> quorum_routes(raft::RaftClient& raft, Tap& tap) {
  return {election_route<wire::VoteRequest>(raft, tap),
          election_route<wire::BeginQuorumEpochRequest>(raft, tap),
          election_route<wire::EndQuorumEpochRequest>(raft, tap),
          metadata_fetch_route(raft, tap),
          checked_quorum_route<wire::FetchSnapshotRequest>(
              raft, tap,
              [&raft](const auto& call, const auto& partition) {
                reply_with_partition(
                    raft.options(), *call,
                    raft.handle(partition, call->request.replica_id, call->request.bytes_max));
              }),
          api::bound_route<wire::DescribeQuorumRequest>(
              tap, [&raft](auto call) { call->reply(describe_quorum(raft, call->request)); })};
}

wire::DescribeQuorumResponse describe_quorum(const raft::RaftClient& raft,
                                             const wire::DescribeQuorumRequest& request) {
  wire::DescribeQuorumResponse response;
  if (wire::metadata_partition_of(request) == nullptr) {
    for (const auto& topic : request.topics) {
      response.topics.push_back({topic.name});
      for (const auto& partition : topic.partitions) {
        response.topics.back().partitions.push_back(
            {partition.index, Error::kUnknownTopicOrPartition,
             "Only __cluster_metadata-0 is replicated by the quorum."});
      }
    }
    return response;
  }
  response.topics = {{wire::kMetadataTopic, {raft.describe_quorum()}}};
  if (response.topics.front().partitions.front().error != Error::kNone) return response;
  for (const auto& [voter, endpoint] : raft.options().voters)
    response.nodes.push_back({voter, {raft::listener_of(raft.options(), voter)}});
  return response;
}

}  // namespace brokerlab::kraft
