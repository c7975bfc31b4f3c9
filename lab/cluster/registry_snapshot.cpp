#include "lab/cluster/registry_snapshot.h"

#include <algorithm>

#include "brokerd/zookeeper/read_image.h"
#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kNodesNamedPerSessionMax = 4;

void give_session(BrokerStatus& broker, const shm::Tree& registry,
                  const shm::SessionStatus& session) {
  // Of two processes with one id, the session that counts is the one that holds the node.
  const shm::Node* const node = registry.find(znode::broker(broker.id));
  if (broker.session && (node == nullptr || node->stat.ephemeral_owner != session.id)) return;
  broker.session = session;
  // A broker's epoch is the zxid of its registration.
  broker.has_lost_znode = !broker.registered && broker.view &&
                          raw(broker.view->epoch) > registry.sessions().at(session.id).czxid;
}

}  // namespace

Snapshot recorded_snapshot(const shm::Tree& registry) {
  std::vector<std::string> unreadable;
  Snapshot cluster =
      recorded_snapshot(zookeeper::read_image(registry, &unreadable), registry.last_zxid());
  // A broker takes up the controller's work only when it has created that znode itself.
  if (const shm::Node* const node = registry.find(znode::kController);
      node != nullptr && cluster.controller != kNoBroker) {
    const auto owner = registry.sessions().find(node->stat.ephemeral_owner);
    if (owner == registry.sessions().end() ||
        broker_of_actor(owner->second.owner) != cluster.controller) {
      cluster.controller = kNoBroker;
      unreadable.insert(unreadable.begin(), znode::kController);
    }
  }
  cluster.unreadable_znodes = std::move(unreadable);
  return cluster;
}

void add_brokers(Snapshot& cluster, std::vector<BrokerStatus> seen) {
  for (const BrokerStatus& recorded : cluster.brokers) {
    auto broker = std::ranges::lower_bound(seen, recorded.id, {}, &BrokerStatus::id);
    if (broker == seen.end() || broker->id != recorded.id) broker = seen.insert(broker, recorded);
    broker->registered = true;
    if (broker->endpoint.port == 0) broker->endpoint = recorded.endpoint;
    if (!broker->rack) broker->rack = recorded.rack;
  }
  cluster.brokers = std::move(seen);
}

void add_sessions(Snapshot& cluster, const shm::Tree& registry,
                  const std::vector<shm::SessionStatus>& sessions,
                  const std::set<shm::SessionId>& renewed_by_gateway) {
  for (const shm::SessionStatus& session : sessions) {
    if (const std::optional<BrokerId> id = broker_of_actor(session.owner)) {
      const auto broker = std::ranges::find(cluster.brokers, *id, &BrokerStatus::id);
      if (broker != cluster.brokers.end()) give_session(*broker, registry, session);
      continue;
    }
    const std::set<std::string>& nodes = registry.ephemerals(session.id);
    const auto named =
        static_cast<std::ptrdiff_t>(std::min(nodes.size(), kNodesNamedPerSessionMax));
    cluster.client_sessions.push_back({session,
                                       renewed_by_gateway.contains(session.id),
                                       {nodes.begin(), std::next(nodes.begin(), named)},
                                       nodes.size()});
  }
  std::ranges::sort(cluster.znode_clients, {}, [](const auto& client) { return client.plan.name; });
  for (ZnodeClientStatus& client : cluster.znode_clients) {
    const ZnodeClientView& view = client.view;
    client.is_notification_due =
        !view.watched.empty() &&
        reading_of(registry, {view.watched}).stat.mzxid != view.watched_mzxid;
    const ClientSessionStatus* const own = session_of(cluster, client);
    if (own != nullptr)
      cluster.client_sessions[own - cluster.client_sessions.data()].is_renewed =
          beats(cluster, client);
  }
}

const ClientSessionStatus* session_of(const Snapshot& cluster, const ZnodeClientStatus& client) {
  const std::string owner = client.plan.owner().name;
  const ClientSessionStatus* newest = nullptr;
  for (const ClientSessionStatus& each : cluster.client_sessions) {
    if (each.session.owner == owner) newest = &each;
  }
  return newest;
}

bool beats(const Snapshot& cluster, const ZnodeClientStatus& client) {
  return client.state == ProcessState::kRunning &&
         cluster.faults.find_cut(client.plan.owner().party, shm::kRegistry) == nullptr;
}

bool is_about_to_act(const Snapshot& cluster, const ZnodeClientStatus& client) {
  return beats(cluster, client) && (client.view.is_busy || client.is_notification_due ||
                                    session_of(cluster, client) == nullptr);
}

}  // namespace brokerlab::lab
