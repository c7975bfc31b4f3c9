// Metadata, DescribeCluster and DescribeTopicPartitions. Any broker answers, from its own cache,
// however stale that is. A client gets the addresses of the listener that it asked, and learns of
// no broker without it.
#include "brokerd/wire/metadata.h"

#include <algorithm>
#include <set>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/api/describe_cluster.h"
#include "brokerd/api/dispatch.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/describe_topic_partitions.h"

namespace brokerlab::api {
namespace {

using MetadataCall = Call<wire::MetadataRequest>;
using Described = wire::MetadataResponse::Topic;

// With no authorizer, anyone may do all that can be done. A bit stands for each operation.
constexpr std::int32_t kAllTopicOperations = 0b1101'1111'1000;
constexpr std::int32_t kPagePartitionsMax = 2000;  // Kafka's max.request.partition.size.limit.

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
  if (const auto refusal = plan_on_demand(broker, {.name = name}, planned, plan))
    return refusal->error;
  planned += plan.info.partitions.size();
  broker.control_plane->create_topic(plan, EventId::kNone,
                                     [](const auto& /*the client will see*/) {});
  return broker.is_kraft() ? Error::kUnknownTopicOrPartition : Error::kLeaderNotAvailable;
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
  // Clients cannot reach a KRaft controller. Any broker will forward their requests.
  const auto& live = self.metadata.brokers();
  if (self.is_kraft() && !live.empty()) {
    const auto place = static_cast<std::ptrdiff_t>(self.platform.random.below(live.size()));
    response.controller = std::next(live.begin(), place)->first;
  }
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
    return call->reply(refuse_endpoint_type(
        call->request, call->version(),
        services.broker.is_kraft()
            ? "This is a broker's port. Give the address of a controller's listener."
            : "This is a broker in ZooKeeper mode, not a KRaft controller."));
  }
  const std::string listener = call->responder.listener();
  describe_brokers(services.broker, listener, call->response);
  if (services.broker.metadata.address_of(call->response.controller, listener) == nullptr)
    call->response.controller = kNoBroker;
  for (const auto& [id, broker] : services.broker.metadata.fenced_brokers()) {
    const Endpoint* const address = find_listener(broker.listeners, listener);
    if (call->request.include_fenced_brokers && address != nullptr)
      call->response.brokers.push_back({id, address->host, address->port, broker.rack, true});
  }
  if (call->request.include_cluster_operations) {
    call->response.authorized_operations = kAllClusterOperations;
  }
  call->reply();
}

using PageCall = Call<wire::DescribeTopicPartitionsRequest>;

// It takes up to `room` partitions, and sets the response's cursor if there are more.
void add_to_page(const MetadataCache& cache, const std::string& name, std::int32_t first,
                 std::int32_t& room, PageCall& call) {
  auto& described = call.response.topics.emplace_back();
  described = {.name = name,
               .is_internal = is_internal_topic(name),
               .authorized_operations = kAllTopicOperations};
  const auto topic = cache.topics().find(name);
  if (topic == cache.topics().end()) {
    described.error =
        check_topic_name(name) ? Error::kInvalidTopicException : Error::kUnknownTopicOrPartition;
    return;
  }
  described.id = topic->second.id;
  const std::string listener = call.responder.listener();
  const auto& partitions = topic->second.partitions;
  for (auto at = partitions.lower_bound(first); at != partitions.end(); ++at, --room) {
    const auto& [index, state] = *at;
    if (room == 0) {
      call.response.has_next = wire::Presence::kPresent;
      call.response.next = {name, index};
      return;
    }
    const bool has_leader = cache.address_of(state.leader, listener) != nullptr;
    described.partitions.push_back({Error::kNone, index, has_leader ? state.leader : kNoBroker,
                                    state.leader_epoch, state.replicas, state.isr, state.elr,
                                    state.last_known_elr, state.offline_replicas});
  }
}

void handle_describe_topic_partitions(Services services, PageCall::Pointer call) {
  const wire::DescribeTopicPartitionsRequest& request = call->request;
  const MetadataCache& cache = services.broker.metadata;
  std::set<std::string> names;
  for (const auto& [name] : request.topics) names.insert(name);
  const bool lacks_cursor_topic =
      raw(request.has_cursor) >= 0 && !names.empty() && !names.contains(request.cursor.topic);
  if (lacks_cursor_topic || request.cursor.index < 0) {
    for (const auto& [name] : request.topics)
      call->response.topics.push_back({Error::kInvalidRequest, name});
    return call->reply();
  }
  if (names.empty()) {
    for (const auto& [name, topic] : cache.topics()) names.insert(name);
  }
  std::int32_t room = std::clamp(request.partitions_max, 1, kPagePartitionsMax);
  for (auto name = names.lower_bound(request.cursor.topic);
       name != names.end() && call->response.has_next == wire::Presence::kNull; ++name) {
    if (room == 0) {
      call->response.has_next = wire::Presence::kPresent;
      call->response.next = {*name};
    } else {
      add_to_page(cache, *name, *name == request.cursor.topic ? request.cursor.index : 0, room,
                  *call);
    }
  }
  call->reply();
}

}  // namespace

Routes metadata_routes(ClusterMode mode) {
  if (mode == ClusterMode::kKraft) {
    return {route(handle_metadata), route(handle_describe_cluster),
            route(handle_describe_topic_partitions)};
  }
  return {route(handle_metadata), route(handle_describe_cluster).up_to(1)};
}

}  // namespace brokerlab::api
