// Metadata and DescribeCluster. Any broker answers, from its own cache, however stale that is.
// A client gets the addresses of the listener that it asked, and learns of no broker without it.
#include "brokerd/wire/metadata.h"

#include <algorithm>
#include <set>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/api/dispatch.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/describe_cluster.h"

namespace brokerlab::api {
namespace {

using MetadataCall = Call<wire::MetadataRequest>;
using Described = wire::MetadataResponse::Topic;

// With no authorizer, anyone may do all that can be done. A bit stands for each operation.
constexpr std::int32_t kAllClusterOperations = 0b1'1111'1010'0000;
constexpr std::int32_t kAllTopicOperations = 0b1101'1111'1000;

wire::MetadataResponse::Partition describe_partition(const MetadataCache& cache, std::int32_t index,
                                                     const MetadataCache::Partition& state,
                                                     std::int16_t version,
                                                     const std::string& listener) {
  wire::MetadataResponse::Partition result{Error::kNone,          index,          state.leader,
                                           state.leader_epoch,    state.replicas, state.isr,
                                           state.offline_replicas};
  // Only the oldest version hides dead brokers.
  if (version == 0) {
    const auto is_dead = [&](BrokerId id) { return cache.address_of(id, listener) == nullptr; };
    std::erase_if(result.isr, is_dead);
    if (std::erase_if(result.replicas, is_dead) > 0) result.error = Error::kReplicaNotAvailable;
  }
  if (cache.address_of(state.leader, listener) == nullptr) {
    // Clients that ask in an older version do not know LISTENER_NOT_FOUND.
    const bool lacks_listener = cache.is_alive(state.leader) && version >= 6;
    result.error = lacks_listener ? Error::kListenerNotFound : Error::kLeaderNotAvailable;
    result.leader = kNoBroker;
  }
  return result;
}

Described describe_topic(const MetadataCache& cache, const std::string& name,
                         const MetadataCall& call) {
  const std::string listener = call.responder.listener();
  const MetadataCache::Topic& topic = cache.topics().at(name);
  Described result{.name = name, .id = topic.id, .is_internal = is_internal_topic(name)};
  for (const auto& [index, state] : topic.partitions) {
    result.partitions.push_back(describe_partition(cache, index, state, call.version(), listener));
  }
  return result;
}

// The client is told to ask again. By then the topic will have a leader.
Error create_on_demand(BrokerContext& broker, const std::string& name, std::size_t& planned) {
  TopicPlan plan;
  if (const auto refusal = plan_topic(broker, {.name = name}, planned, plan)) return refusal->error;
  planned += plan.info.partitions.size();
  broker.control_plane->create_topic(plan, EventId::kNone,
                                     [](const auto& /*the client will see*/) {});
  return Error::kLeaderNotAvailable;
}

void describe_named_topics(BrokerContext& broker, MetadataCall& call) {
  const MetadataCache& cache = broker.metadata;
  const bool may_create =
      call.request.allow_auto_topic_creation && broker.settings.flag("auto.create.topics.enable");
  std::set<std::string> seen;
  std::size_t planned = 0;
  for (auto [id, name] : *call.request.topics) {
    if (id != Uuid{}) name = cache.name_of(id);
    if (!name) {
      call.response.topics.push_back({Error::kUnknownTopicId, name, id});
    } else if (!seen.insert(*name).second) {
      continue;
    } else if (cache.topics().contains(*name)) {
      call.response.topics.push_back(describe_topic(cache, *name, call));
    } else if (check_topic_name(*name)) {
      call.response.topics.push_back({Error::kInvalidTopicException, name});
    } else if (may_create && !is_internal_topic(*name)) {
      call.response.topics.push_back({create_on_demand(broker, *name, planned), name});
    } else {
      call.response.topics.push_back({Error::kUnknownTopicOrPartition, name});
    }
  }
}

// Versions 10 and 11 have room for a topic's id, but Kafka does not look topics up by it before 12.
bool refuse_early_ids(MetadataCall& call) {
  const auto is_by_id = [](const auto& topic) { return topic.id != Uuid{} || !topic.name; };
  const auto& asked = call.request.topics;
  if (call.version() >= 12 || !asked || std::ranges::none_of(*asked, is_by_id)) return false;
  for (const auto& [id, name] : *asked) {
    call.response.topics.push_back({Error::kInvalidRequest, name.value_or(""), id});
  }
  return true;
}

// Both responses begin with this.
void describe_brokers(const BrokerContext& self, const std::string& listener, auto& response) {
  for (const auto& [id, broker] : self.metadata.brokers()) {
    if (const Endpoint* const address = find_listener(broker.listeners, listener))
      response.brokers.push_back({id, address->host, address->port, broker.rack});
  }
  response.cluster_id = self.cluster_id;
  response.controller = self.metadata.controller();
}

void handle_metadata(Services services, MetadataCall::Pointer call) {
  if (refuse_early_ids(*call)) return call->reply();
  const MetadataCache& cache = services.broker.metadata;
  describe_brokers(services.broker, call->responder.listener(), call->response);
  const auto& asked = call->request.topics;
  if (asked && !(asked->empty() && call->version() == 0)) {
    describe_named_topics(services.broker, *call);
  } else {
    for (const auto& [name, topic] : cache.topics()) {
      call->response.topics.push_back(describe_topic(cache, name, *call));
    }
  }
  if (call->request.include_cluster_operations) {
    call->response.authorized_operations = kAllClusterOperations;
  }
  if (call->request.include_topic_operations) {
    for (Described& topic : call->response.topics)
      topic.authorized_operations = kAllTopicOperations;
  }
  call->reply();
}

void handle_describe_cluster(Services services, Call<wire::DescribeClusterRequest>::Pointer call) {
  if (call->request.endpoint_type != wire::kBrokerEndpoints) {
    const bool is_known = call->request.endpoint_type == wire::kControllerEndpoints;
    return call->reply(
        {.error = is_known ? Error::kMismatchedEndpointType : Error::kUnsupportedEndpointType,
         .error_message = "This is a broker in ZooKeeper mode, not a KRaft controller."});
  }
  const std::string listener = call->responder.listener();
  describe_brokers(services.broker, listener, call->response);
  if (services.broker.metadata.address_of(call->response.controller, listener) == nullptr)
    call->response.controller = kNoBroker;
  if (call->request.include_cluster_operations) {
    call->response.authorized_operations = kAllClusterOperations;
  }
  call->reply();
}

}  // namespace

Routes metadata_routes() {
  return {route(handle_metadata), route(handle_describe_cluster).up_to(1)};
}

}  // namespace brokerlab::api
